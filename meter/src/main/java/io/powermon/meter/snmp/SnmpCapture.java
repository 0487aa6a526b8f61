package io.powermon.meter.snmp;

import static java.util.stream.Collectors.joining;

import io.powermon.capture.Recorder;
import io.powermon.capture.Replay;
import io.powermon.meter.device.CapturedAnswers;
import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import io.powermon.meter.device.Sample;
import io.powermon.meter.secret.Destination;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.snmp4j.smi.OID;

/** Records or replays a first poll. An answer has a line {@code INDEX=VALUE} for each value. Keys lie below this. */
public final class SnmpCapture {
    /** A longer index may spell an IP address, a MAC address or a name. */
    private static final int LONGEST_INDEX = 3;

    private static final OID NO_INDEX = new OID();

    private SnmpCapture() {}

    public static Sample record(SnmpTarget target, Destination device, Recorder recorder) throws MeterFault {
        try (var client = new SnmpClient(device, SnmpReader.USUAL_TIMEOUT, false)) {
            return read(target, new SnmpAgent() {
                @Override
                public @Nullable String get(OID oid) throws MeterFault {
                    return keep("get " + oid.toDottedString(), recorder, () -> {
                                String value = client.get(oid);
                                return value == null ? Map.of() : Map.of(NO_INDEX, value);
                            })
                            .get(NO_INDEX);
                }

                @Override
                public Map<OID, String> walk(OID column) throws MeterFault {
                    return keep(
                            "walk " + column.toDottedString(), recorder, () -> withShortIndexes(client.walk(column)));
                }
            });
        }
    }

    private static Map<OID, String> withShortIndexes(Map<OID, String> rows) throws MeterFault {
        if (rows.keySet().stream().anyMatch(index -> index.size() > LONGEST_INDEX)) {
            throw new MeterFault(
                    Cause.InvalidSettings, "its rows' indexes may hold addresses or names; capture a narrower OID");
        }
        return rows;
    }

    private static Map<OID, String> keep(String question, Recorder recorder, MeterFault.Read<Map<OID, String>> read)
            throws MeterFault {
        return CapturedAnswers.record(
                recorder,
                question,
                read,
                rows -> rows.entrySet().stream()
                        .map(row -> row.getKey().toDottedString() + "=" + redacted(row.getValue()))
                        .collect(joining("\n")));
    }

    /** Of a name, only the shortest ending that a profile looks for is kept, such as {@code _Neutral}. */
    private static String redacted(String value) {
        if (Rows.number(value) != null) {
            return value;
        }
        return IntStream.rangeClosed(0, value.length())
                .mapToObj(length -> value.substring(value.length() - length))
                .filter(ending -> Rows.number(ending) == null)
                .filter(ending -> Profiles.ALL.stream()
                        .flatMap(profile -> Stream.ofNullable(profile.skip()))
                        .anyMatch(skip -> skip.matches().matcher(ending).matches()))
                .findFirst()
                .orElse("");
    }

    public static Sample replay(SnmpTarget target, Replay replay) throws MeterFault {
        return read(target, new SnmpAgent() {
            @Override
            public @Nullable String get(OID oid) throws MeterFault {
                return rows("get " + oid.toDottedString(), replay).get(NO_INDEX);
            }

            @Override
            public Map<OID, String> walk(OID column) throws MeterFault {
                return rows("walk " + column.toDottedString(), replay);
            }
        });
    }

    private static Map<OID, String> rows(String question, Replay replay) throws MeterFault {
        Map<OID, String> rows = new LinkedHashMap<>();
        String text = CapturedAnswers.text(question, replay.answer(question));
        for (String line : text.lines().limit(SnmpClient.MAX_ROWS + 1).toList()) {
            String[] parts = line.split("=", 2);
            if (!line.matches("(\\d{1,10}(\\.\\d{1,10}){0,2})?=.{0,64}") || rows.size() == SnmpClient.MAX_ROWS) {
                throw new MeterFault(Cause.BadReply, question + ": the capture is damaged");
            }
            rows.put(parts[0].isEmpty() ? NO_INDEX : new OID(parts[0]), parts[1]);
        }
        return rows;
    }

    private static Sample read(SnmpTarget target, SnmpAgent agent) throws MeterFault {
        return new SnmpReader(target, SnmpReader.USUAL_TIMEOUT).read(agent);
    }
}
