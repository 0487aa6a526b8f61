package io.powermon.operator.controller.budget.model;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerMeter;
import io.powermon.api.PowerMeterSpec;
import io.powermon.api.PowerMeterStatus;
import io.powermon.api.PowerMeterStatus.PduReading;
import io.powermon.operator.controller.node.model.ApiServerClock;
import io.powermon.operator.controller.node.model.Freshness;
import io.powermon.operator.controller.node.model.NodeMeter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Takes the PowerMeters, and gives each budget group's PDUs with the readings that are still fresh. */
public final class PduReadings {
    /** More than any rack's feed carries, and less than the placeholders of a 32-bit value. */
    static final int MAX_WATTS = 2_000_000;

    private final Freshness freshness = new Freshness(new ApiServerClock());
    private final List<PowerMeter> overdue = new ArrayList<>();
    private Set<String> known = Set.of();

    /** Returns the PDUs by budget, and then by group. */
    public Map<String, Map<String, List<Pdu>>> update(List<PowerMeter> meters, long watchingSinceNanos, long nowNanos) {
        Set<String> present =
                meters.stream().map(meter -> meter.getMetadata().getUid()).collect(toSet());
        known.stream().filter(uid -> !present.contains(uid)).forEach(freshness::forget);
        known = present;
        overdue.clear();

        Map<String, Map<String, List<Pdu>>> byBudget = new HashMap<>();
        meters.stream()
                .filter(meter -> meter.getSpec() != null)
                .sorted(comparing(meter -> meter.getMetadata().getName()))
                .forEach(meter -> add(meter, byBudget, watchingSinceNanos, nowNanos));
        return byBudget;
    }

    /** The PowerMeters of the last update whose status is too old, with PDUs or without. */
    public List<PowerMeter> overdueMeters() {
        return List.copyOf(overdue);
    }

    private void add(
            PowerMeter meter, Map<String, Map<String, List<Pdu>>> byBudget, long watchingSinceNanos, long nowNanos) {
        String uid = meter.getMetadata().getUid();
        PowerMeterStatus status = meter.getStatus();
        Freshness.ReportAge age = Freshness.ReportAge.FRESH;
        Map<String, PduReading> readings = Map.of();
        if (status == null || status.sequence() == 0) {
            freshness.expectFirst(uid);
        } else {
            age = freshness
                    .assess(uid, status.sequence(), status.lifetime(), null, watchingSinceNanos, nowNanos)
                    .age();
            readings =
                    status.pdus().stream().collect(toMap(PduReading::name, reading -> reading, (first, twin) -> first));
        }
        if (age == Freshness.ReportAge.OVERDUE) {
            overdue.add(meter);
        }
        for (PowerMeterSpec.Pdu listed : meter.getSpec().pdus()) {
            Pdu pdu = pdu(
                    meter.getMetadata().getName() + "/" + listed.name(),
                    readings.get(listed.name()),
                    age,
                    status == null ? Duration.ZERO : status.lifetime());
            for (PowerMeterSpec.BudgetGroup fed : listed.budgets()) {
                List<Pdu> ofGroup = byBudget.computeIfAbsent(fed.name(), name -> new TreeMap<>())
                        .computeIfAbsent(
                                requireNonNullElse(fed.group(), PowerBudgetStatus.ONLY_GROUP),
                                name -> new ArrayList<>());
                if (!ofGroup.contains(pdu)) {
                    ofGroup.add(pdu);
                }
            }
        }
    }

    private static Pdu pdu(String name, @Nullable PduReading reading, Freshness.ReportAge age, Duration lifetime) {
        if (age == Freshness.ReportAge.OVERDUE) {
            return Pdu.silent(name, NodeMeter.STOPPED_REASON);
        } else if (reading == null) {
            return Pdu.silent(name, "powermon-meter has yet to read it; see the PowerMeter's Ready condition");
        } else if (reading.state() != PowerMeterStatus.PduState.Working || reading.watts() == null) {
            return Pdu.silent(name, requireNonNullElse(reading.reason(), "the meter gives no reason"));
        } else if (reading.watts() > MAX_WATTS) {
            return Pdu.silent(name, reading.watts() + " W is impossible for one PDU");
        }
        var energy = new RecentPower.Count(reading.epoch(), (double) reading.joules(), reading.measuredMillis());
        return new Pdu(
                name,
                reading.watts(),
                age == Freshness.ReportAge.FRESH,
                lifetime,
                energy.millis() > 0 ? energy : null,
                null,
                false);
    }
}
