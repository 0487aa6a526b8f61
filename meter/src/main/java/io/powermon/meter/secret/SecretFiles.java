package io.powermon.meter.secret;

import static java.util.Objects.requireNonNullElse;

import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The text of a Secret's keys, from a folder with a file for each. */
final class SecretFiles {
    /** The chart mounts only these. */
    static final List<String> KEYS = List.of(
            "username",
            "password",
            "allowedNetworks",
            "ca.crt",
            "pins",
            "insecureSkipVerify",
            "legacyCiphers",
            "community",
            "authProtocol",
            "authPassword",
            "privProtocol",
            "privPassword");
    /** The limit of a whole Secret. */
    private static final int MAX_BYTES = 1 << 20;

    private static final int MAX_VALUE_LENGTH = 256;

    private final Map<String, String> texts;

    private SecretFiles(Map<String, String> texts) {
        this.texts = texts;
    }

    static SecretFiles read(Path folder) throws MeterFault {
        Map<String, String> texts = new HashMap<>();
        String current = "the folder";
        try {
            // The kubelet swaps this link. Following it once keeps an old password apart from new networks.
            Path version = Files.isDirectory(folder.resolve("..data"))
                    ? folder.resolve("..data").toRealPath()
                    : folder;
            for (String key : KEYS) {
                current = key;
                Path file = version.resolve(key);
                if (Files.isRegularFile(file)) {
                    if (Files.size(file) > MAX_BYTES) {
                        throw invalid(key + " is larger than 1 MiB");
                    }
                    String text = Files.readString(file).replaceFirst("^\uFEFF", "");
                    if (text.indexOf('\0') >= 0) {
                        throw new CharacterCodingException();
                    }
                    if (!text.isBlank()) {
                        texts.put(key, text);
                    }
                }
            }
            if (Files.notExists(version) && !version.equals(folder)) {
                return read(folder); // the kubelet removed that version meanwhile
            }
        } catch (CharacterCodingException e) {
            throw invalid(current + " is not UTF-8 text; save it as that");
        } catch (IOException e) {
            throw invalid("cannot read " + current + " (" + e.getClass().getSimpleName() + "); check its permissions");
        }
        if (texts.isEmpty()) {
            throw new MeterFault(
                    Cause.InvalidSecret,
                    "no credentials in " + folder + "; create the Secret, and have the chart mount it");
        }
        return new SecretFiles(texts);
    }

    static MeterFault invalid(String problem) {
        return new MeterFault(Cause.InvalidSecret, "in the Secret, " + problem);
    }

    @Nullable
    String text(String key) {
        return texts.get(key);
    }

    /** One line, without the line ends that editors add. Its spaces stay, since a password may have them. */
    @Nullable
    String password(String key) throws MeterFault {
        List<String> lines = texts.getOrDefault(key, "")
                .lines()
                .filter(line -> !line.isBlank())
                .toList();
        if (lines.size() > 1 || (lines.size() == 1 && lines.get(0).length() > MAX_VALUE_LENGTH)) {
            throw invalid(key + " must be one line of at most " + MAX_VALUE_LENGTH + " characters");
        }
        return lines.isEmpty() ? null : lines.get(0);
    }

    @Nullable
    String word(String key) throws MeterFault {
        String line = password(key);
        return line == null ? null : line.strip();
    }

    boolean flag(String key) throws MeterFault {
        String word = requireNonNullElse(word(key), "false").toLowerCase(Locale.ROOT);
        if (!word.equals("true") && !word.equals("false")) {
            throw invalid(key + " must be true or false");
        }
        return word.equals("true");
    }

    /** Entries parted by commas or lines. A comment runs from {@code #} to the end of its line. */
    List<String> entries(String key) {
        return texts.getOrDefault(key, "")
                .lines()
                .flatMap(line -> Stream.of(line.replaceFirst("#.*", "").split(",", -1)))
                .map(entry -> entry.replaceAll("\\h+", " ").strip())
                .filter(entry -> !entry.isEmpty())
                .toList();
    }

    boolean hasSameTexts(SecretFiles other) {
        return texts.equals(other.texts);
    }
}
