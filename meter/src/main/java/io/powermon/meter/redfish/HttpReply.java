package io.powermon.meter.redfish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** An HTTP reply. Nothing of its body goes into a fault, nor does a parser's message, which would quote it. */
@SuppressWarnings("ArrayRecordComponent") // never compared
record HttpReply(
        int status,
        @Nullable String location,
        @Nullable String token,
        @Nullable String retryAfter,
        byte[] body) {
    private static final JsonMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(Limits.JSON_DEPTH)
                            .maxTokenCount(Limits.JSON_TOKENS)
                            .build())
                    .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
                    .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
                    .build())
            .build();

    boolean isSuccess() {
        return status / 100 == 2;
    }

    boolean isRedirect() {
        return location != null && (status == 301 || status == 302 || status == 307 || status == 308);
    }

    JsonNode json(String path) throws MeterFault {
        return json(body, path);
    }

    static JsonNode json(byte[] body, String path) throws MeterFault {
        try {
            JsonNode json = JSON.readTree(new String(body, UTF_8).replaceFirst("^\uFEFF", ""));
            if (json.isObject()) {
                return json;
            }
        } catch (StreamConstraintsException e) {
            throw new MeterFault(
                    Cause.BadReply, path + " is nested too deeply or has too many values; update the firmware");
        } catch (JsonProcessingException e) {
            // as below
        }
        throw new MeterFault(
                Cause.BadReply, path + " is not a JSON object; check that the address is a Redfish service");
    }

    /** For a reply that is no success. */
    MeterFault fault(String path) {
        String text = new String(body, UTF_8);
        if (text.contains("SessionLimitExceeded") || text.contains("RAC0218")) {
            return new MeterFault(
                    Cause.SessionLimit,
                    "it has no session free; find the client that leaks them, or wait until they time out",
                    askedWait());
        }
        return switch (status) {
            case 401 ->
                new MeterFault(
                        Cause.LoginRefused,
                        "it refused the login; correct the Secret's username and password (its spaces count), or use sessions if Basic is off");
            case 403 ->
                new MeterFault(
                        Cause.Forbidden,
                        "it forbids " + path
                                + "; check the account's Login privilege, that its password has not expired, and the licence");
            case 400, 404, 405, 410, 501 ->
                new MeterFault(
                        Cause.NotFound, "it has no " + path + " (HTTP " + status + "); check the address and the path");
            case 429, 503 ->
                new MeterFault(
                        Cause.Busy, "it is busy (HTTP " + status + "); if that lasts, poll less often", askedWait());
            default ->
                new MeterFault(
                        Cause.BadReply,
                        "it answered HTTP " + status + " for " + path + "; if that lasts, restart the BMC");
        };
    }

    private Duration askedWait() {
        String value = requireNonNullElse(retryAfter, "0").strip();
        try {
            return value.matches("\\d{1,9}")
                    ? Duration.ofSeconds(Long.parseLong(value))
                    : Duration.ofSeconds(Math.max(
                            0,
                            Instant.now()
                                    .until(
                                            ZonedDateTime.parse(value, DateTimeFormatter.RFC_1123_DATE_TIME),
                                            ChronoUnit.SECONDS)));
        } catch (DateTimeParseException e) {
            return Duration.ZERO;
        }
    }

    @Override
    public String toString() {
        return "HTTP " + status;
    }
}
