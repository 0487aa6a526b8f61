package io.powermon.capture;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.powermon.capture.Capture.Exchange;
import io.powermon.capture.Capture.Round;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;

/** Reads a capture, which may come from anyone. */
public final class CaptureReader {
    private static final JsonMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(16)
                            .maxStringLength(Capture.MAX_BYTES / 8)
                            .maxTokenCount(15L * Capture.MAX_EXCHANGES)
                            .build())
                    .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
                    .build())
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .defaultSetterInfo(JsonSetter.Value.forContentNulls(Nulls.FAIL))
            .build();

    /** Read first, since a later format may have another shape. */
    private record Heading(int format, String program) {}

    private CaptureReader() {}

    public static Capture read(Path file, String program) throws CaptureException {
        try (InputStream in = Files.newInputStream(file)) {
            return parse(in.readNBytes(Capture.MAX_BYTES + 1), program);
        } catch (JsonProcessingException e) {
            JsonLocation at = e.getLocation();
            throw new CaptureException("it is no capture, or is cut off or damaged%s"
                    .formatted(at == null ? "" : " at line " + at.getLineNr()));
        } catch (NoSuchFileException e) {
            throw new CaptureException("it does not exist");
        } catch (IOException e) {
            throw new CaptureException("it cannot be read: " + e);
        }
    }

    private static Capture parse(byte[] bytes, String program) throws IOException, CaptureException {
        require(
                bytes.length <= Capture.MAX_BYTES,
                "it is larger than a capture's limit of %d MiB".formatted(Capture.MAX_BYTES >> 20));
        require(bytes.length > 0, "it is empty");
        Heading heading = JSON.readValue(bytes, Heading.class);
        require(heading != null && heading.format > 0 && heading.program != null, "it is no capture");
        require(
                heading.format == Capture.FORMAT,
                "it has format %d, and this version reads format %d".formatted(heading.format, Capture.FORMAT));
        require(
                heading.program.equals(program),
                "it is a capture of %s, not of %s".formatted(heading.program, program));
        Capture capture = JSON.readValue(bytes, Capture.class);
        require(capture.options() != null && capture.rounds() != null, "it lacks its options or its rounds");
        checkRounds(capture);
        return capture;
    }

    private static void checkRounds(Capture capture) throws CaptureException {
        require(capture.rounds().size() <= Capture.MAX_ROUNDS, "it has over " + Capture.MAX_ROUNDS + " rounds");
        long earlier = -1;
        int exchanges = 0;
        for (Round round : capture.rounds()) {
            require(
                    round.nanos() > earlier && round.nanos() <= Capture.MAX_NANOS,
                    "its rounds' times are out of order");
            require(round.exchanges() != null, "a round lacks its exchanges");
            for (Exchange exchange : round.exchanges()) {
                require(++exchanges <= Capture.MAX_EXCHANGES, "it has over " + Capture.MAX_EXCHANGES + " answers");
                require(
                        Stream.of(exchange.question(), exchange.answer()).allMatch(Objects::nonNull),
                        "exchange " + exchanges + " lacks its question or its answer");
                require(
                        exchange.nanos() >= earlier && exchange.nanos() <= Capture.MAX_NANOS,
                        "the time of exchange " + exchanges + " is out of order");
            }
            earlier = round.nanos();
        }
    }

    private static void require(boolean condition, String otherwise) throws CaptureException {
        if (!condition) {
            throw new CaptureException(otherwise);
        }
    }
}
