package io.powermon.meter.daemon;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.powermon.api.MeterReading.State;
import io.powermon.api.PowerMeterStatus;
import io.powermon.api.PowerMeterStatus.PduReading;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * What one PowerMeter's devices say now.
 *
 * @param states how many devices are in each, of those that have been polled
 * @param taken nodes that it selects, and that belong to an older PowerMeter
 */
public record MeterSummary(
        String meter,
        int devices,
        Map<State, Long> states,
        List<PowerMeterStatus.Problem> problems,
        List<PduReading> pdus,
        int taken) {

    static MeterSummary of(String meter, List<Target> targets, int taken) {
        return new MeterSummary(
                meter,
                targets.size(),
                targets.stream()
                        .map(Target::state)
                        .filter(Objects::nonNull)
                        .collect(groupingBy(state -> state, counting())),
                targets.stream()
                        .flatMap(target -> target.problem().stream())
                        .sorted(comparing(PowerMeterStatus.Problem::name))
                        .toList(),
                targets.stream()
                        .flatMap(target -> target instanceof PduTarget pdu ? Stream.of(pdu.reading()) : Stream.empty())
                        .toList(),
                taken);
    }

    public long count(State state) {
        return states.getOrDefault(state, 0L);
    }

    public long unpolled() {
        return devices - states.values().stream().mapToLong(Long::longValue).sum();
    }

    long answering() {
        return devices - unpolled() - count(State.Failing);
    }
}
