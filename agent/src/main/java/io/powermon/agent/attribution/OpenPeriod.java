package io.powermon.agent.attribution;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.powermon.agent.host.cgroups.PodName;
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
 * The divided energy of a period that is still open. One sample's energy is a short one, which is added to the last.
 *
 * @param fromJoules the node's total at its start. Whole joules are counted on that total, so no fraction is lost
 */
public record OpenPeriod(
        long fromMillis,
        long toMillis,
        double fromJoules,
        double toJoules,
        double measuredSeconds,
        String monitor,
        @Nullable Scope scope,
        @JsonProperty("portions") Map<String, EnergyShare> shares) {
    private static final long QUARTER_MILLIS = EnergyRecordSpec.QUARTER.toMillis();

    private long quarter() {
        return Math.floorDiv(fromMillis, QUARTER_MILLIS);
    }

    /** One part for each quarter hour that this touches, with its energy spread evenly. */
    List<OpenPeriod> byQuarter() {
        List<OpenPeriod> parts = new ArrayList<>();
        OpenPeriod rest = this;
        while ((rest.quarter() + 1) * QUARTER_MILLIS < toMillis) {
            long boundary = (rest.quarter() + 1) * QUARTER_MILLIS;
            double fraction = (double) (boundary - rest.fromMillis) / (toMillis - rest.fromMillis);
            double joules = rest.fromJoules + fraction * (toJoules - rest.fromJoules);
            parts.add(rest.part(rest.fromMillis, boundary, rest.fromJoules, joules, fraction));
            rest = rest.part(boundary, toMillis, joules, toJoules, 1 - fraction);
        }
        parts.add(rest);
        return parts;
    }

    private OpenPeriod part(long from, long to, double first, double last, double fraction) {
        Map<String, EnergyShare> scaled = new HashMap<>(shares);
        scaled.replaceAll((key, share) -> share.part(fraction, to == toMillis));
        return new OpenPeriod(from, to, first, last, measuredSeconds * fraction, monitor, scope, scaled);
    }

    boolean continuesWith(OpenPeriod next) {
        return toMillis == next.fromMillis
                && toJoules == next.fromJoules
                && quarter() == next.quarter()
                && monitor.equals(next.monitor)
                && (scope == null || next.scope == null || scope == next.scope);
    }

    OpenPeriod plus(OpenPeriod next) {
        Map<String, EnergyShare> sums = new HashMap<>(shares);
        next.shares.forEach((key, share) -> sums.merge(key, share, EnergyShare::plus));
        return new OpenPeriod(
                fromMillis,
                next.toMillis,
                fromJoules,
                next.toJoules,
                measuredSeconds + next.measuredSeconds,
                monitor,
                scope == null ? next.scope : scope,
                sums);
    }

    OpenPeriod withAllPartial() {
        Map<String, EnergyShare> marked = new HashMap<>(shares);
        marked.replaceAll(
                (key, share) -> new EnergyShare(share.activeJoules(), share.idleJoules(), true, share.ended()));
        return new OpenPeriod(fromMillis, toMillis, fromJoules, toJoules, measuredSeconds, monitor, scope, marked);
    }

    boolean hasEndedPod() {
        return shares.values().stream().anyMatch(EnergyShare::ended);
    }

    /** Not numbered yet. More than one, if the pods do not fit one EnergyRecord. */
    List<Period> close(Map<String, PodName> names, boolean gpus) {
        Map<String, Share> rounded = inWholeJoules();
        List<PodShare> pods = new ArrayList<>();
        new TreeMap<>(shares).forEach((uid, share) -> {
            Share whole = requireNonNull(rounded.get(uid));
            boolean isPod = !uid.equals(EnergyShare.SYSTEM) && !uid.equals(EnergyShare.UNASSIGNED);
            if (isPod && (whole.joules() > 0 || share.partial() || share.ended())) {
                PodName name = names.get(uid);
                pods.add(new PodShare(
                        uid,
                        name == null ? null : name.namespace(),
                        name == null ? null : name.name(),
                        whole,
                        share.partial(),
                        share.ended()));
            }
        });
        List<Period> periods = new ArrayList<>();
        int room = EnergyRecordSpec.MAX_LINES - 1;
        for (int first = 0; first == 0 || first < pods.size(); first += room) {
            Map<String, Share> others = first == 0 ? rounded : Map.of();
            periods.add(new Period(
                    0,
                    Api.timestamp(Instant.ofEpochMilli(fromMillis)),
                    Api.timestamp(Instant.ofEpochMilli(toMillis)),
                    first == 0 ? Math.round(measuredSeconds * 1000) : 0,
                    monitor,
                    scope,
                    gpus,
                    others.getOrDefault(EnergyShare.SYSTEM, Share.NONE),
                    others.getOrDefault(EnergyShare.UNASSIGNED, Share.NONE),
                    List.copyOf(pods.subList(first, Math.min(first + room, pods.size())))));
        }
        return periods;
    }

    private Map<String, Share> inWholeJoules() {
        List<String> keys = shares.keySet().stream().sorted().toList();
        double[] weights = keys.stream()
                .map(shares::get)
                .flatMapToDouble(share -> DoubleStream.of(share.idleJoules(), share.activeJoules()))
                .toArray();
        long[] joules = Apportionment.of((long) toJoules - (long) fromJoules, weights);
        Map<String, Share> rounded = new HashMap<>();
        for (int i = 0; i < keys.size(); i++) {
            rounded.put(keys.get(i), new Share(joules[2 * i + 1], joules[2 * i]));
        }
        return rounded;
    }
}
