package io.powermon.agent.split;

import static java.util.Objects.requireNonNull;

import io.powermon.agent.cgroups.PodName;
import io.powermon.api.Api;
import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.api.EnergyRecordSpec.Share;
import io.powermon.api.Scope;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of time and its energy: one sample's, or a period that is still open.
 *
 * @param fromJoules the node's total at its start. Whole joules are counted on that total, so no fraction is lost
 */
record Tab(
        long fromMillis,
        long toMillis,
        double fromJoules,
        double toJoules,
        double measuredSeconds,
        String monitor,
        @Nullable Scope scope,
        Map<String, Portion> portions) {
    private static final long QUARTER_MILLIS = EnergyRecordSpec.QUARTER.toMillis();

    private long quarter() {
        return Math.floorDiv(fromMillis, QUARTER_MILLIS);
    }

    /** One part for each quarter hour that this touches, with its energy spread evenly. */
    List<Tab> byQuarter() {
        List<Tab> parts = new ArrayList<>();
        Tab rest = this;
        while ((rest.quarter() + 1) * QUARTER_MILLIS < toMillis) {
            long boundary = (rest.quarter() + 1) * QUARTER_MILLIS;
            double share = (double) (boundary - rest.fromMillis) / (toMillis - rest.fromMillis);
            double joules = rest.fromJoules + share * (toJoules - rest.fromJoules);
            parts.add(rest.part(rest.fromMillis, boundary, rest.fromJoules, joules, share));
            rest = rest.part(boundary, toMillis, joules, toJoules, 1 - share);
        }
        parts.add(rest);
        return parts;
    }

    private Tab part(long from, long to, double first, double last, double share) {
        Map<String, Portion> scaled = new HashMap<>(portions);
        scaled.replaceAll((key, portion) -> portion.part(share, to == toMillis));
        return new Tab(from, to, first, last, measuredSeconds * share, monitor, scope, scaled);
    }

    boolean goesOnWith(Tab next) {
        return toMillis == next.fromMillis
                && toJoules == next.fromJoules
                && quarter() == next.quarter()
                && monitor.equals(next.monitor)
                && (scope == null || next.scope == null || scope == next.scope);
    }

    Tab plus(Tab next) {
        Map<String, Portion> sums = new HashMap<>(portions);
        next.portions.forEach((key, portion) -> sums.merge(key, portion, Portion::plus));
        return new Tab(
                fromMillis,
                next.toMillis,
                fromJoules,
                next.toJoules,
                measuredSeconds + next.measuredSeconds,
                monitor,
                scope == null ? next.scope : scope,
                sums);
    }

    Tab withAllPartial() {
        Map<String, Portion> marked = new HashMap<>(portions);
        marked.replaceAll(
                (key, portion) -> new Portion(portion.activeJoules(), portion.idleJoules(), true, portion.ended()));
        return new Tab(fromMillis, toMillis, fromJoules, toJoules, measuredSeconds, monitor, scope, marked);
    }

    boolean hasEndedPod() {
        return portions.values().stream().anyMatch(Portion::ended);
    }

    /** Not numbered yet. More than one, if the pods do not fit one EnergyRecord. */
    List<Period> close(Map<String, PodName> names, boolean gpus) {
        Map<String, Share> shares = inWholeJoules();
        List<PodShare> pods = new ArrayList<>();
        new TreeMap<>(portions).forEach((uid, portion) -> {
            Share share = requireNonNull(shares.get(uid));
            boolean isPod = !uid.equals(Portion.SYSTEM) && !uid.equals(Portion.UNASSIGNED);
            if (isPod && (share.joules() > 0 || portion.partial() || portion.ended())) {
                PodName name = names.get(uid);
                pods.add(new PodShare(
                        uid,
                        name == null ? null : name.namespace(),
                        name == null ? null : name.name(),
                        share,
                        portion.partial(),
                        portion.ended()));
            }
        });
        List<Period> periods = new ArrayList<>();
        int room = EnergyRecordSpec.MAX_LINES - 1;
        for (int first = 0; first == 0 || first < pods.size(); first += room) {
            Map<String, Share> others = first == 0 ? shares : Map.of();
            periods.add(new Period(
                    0,
                    Api.timestamp(Instant.ofEpochMilli(fromMillis)),
                    Api.timestamp(Instant.ofEpochMilli(toMillis)),
                    first == 0 ? Math.round(measuredSeconds * 1000) : 0,
                    monitor,
                    scope,
                    gpus,
                    others.getOrDefault(Portion.SYSTEM, Share.NONE),
                    others.getOrDefault(Portion.UNASSIGNED, Share.NONE),
                    List.copyOf(pods.subList(first, Math.min(first + room, pods.size())))));
        }
        return periods;
    }

    private Map<String, Share> inWholeJoules() {
        List<String> keys = portions.keySet().stream().sorted().toList();
        double[] weights = keys.stream()
                .map(portions::get)
                .flatMapToDouble(portion -> DoubleStream.of(portion.idleJoules(), portion.activeJoules()))
                .toArray();
        long[] joules = Apportionment.of((long) toJoules - (long) fromJoules, weights);
        Map<String, Share> shares = new HashMap<>();
        for (int i = 0; i < keys.size(); i++) {
            shares.put(keys.get(i), new Share(joules[2 * i + 1], joules[2 * i]));
        }
        return shares;
    }
}
