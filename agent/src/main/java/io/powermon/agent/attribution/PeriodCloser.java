package io.powermon.agent.attribution;

import io.powermon.agent.host.cgroups.PodName;
import io.powermon.api.Api;
import io.powermon.api.EnergyRecordSpec;
import io.powermon.api.EnergyRecordSpec.GpuCoverage;
import io.powermon.api.EnergyRecordSpec.GpuShare;
import io.powermon.api.EnergyRecordSpec.Period;
import io.powermon.api.EnergyRecordSpec.PodShare;
import io.powermon.api.EnergyRecordSpec.Share;
import io.powermon.energy.Apportionment;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Rounds an open period's shares to whole joules that add up exactly, and writes it as an EnergyRecord holds it. */
final class PeriodCloser {
    private final OpenPeriod open;
    private final Map<String, EnergyShare> gpuShares;
    private final Map<String, Share> totals = new TreeMap<>();

    private PeriodCloser(OpenPeriod open) {
        this.open = open;
        gpuShares = open.gpu() == null ? Map.of() : open.gpu().shares();
        List<String> keys = Stream.concat(open.shares().keySet().stream(), gpuShares.keySet().stream())
                .distinct()
                .sorted()
                .toList();
        double[] weights = keys.stream()
                .flatMap(key ->
                        Stream.of(gpuShares, open.shares()).map(shares -> shares.getOrDefault(key, EnergyShare.NONE)))
                .flatMapToDouble(share -> DoubleStream.of(share.idleJoules(), share.activeJoules()))
                .toArray();
        long[] joules = Apportionment.of((long) open.toJoules() - (long) open.fromJoules(), weights);
        for (int i = 0; i < keys.size(); i++) {
            long gpuIdle = joules[4 * i];
            long gpuActive = joules[4 * i + 1];
            EnergyShare exact = gpuShares.getOrDefault(keys.get(i), EnergyShare.NONE);
            var gpu = new GpuShare(
                    gpuActive,
                    gpuIdle,
                    Math.min(gpuActive, Math.round(exact.unusedJoules())),
                    exact.estimated() && gpuActive > 0);
            totals.put(keys.get(i), new Share(gpuActive + joules[4 * i + 3], gpuIdle + joules[4 * i + 2]).withGpu(gpu));
        }
    }

    /** Not numbered yet. More than one, if the pods do not fit one EnergyRecord. */
    static List<Period> close(OpenPeriod open, Map<String, PodName> names, boolean nodeHasGpus) {
        var closer = new PeriodCloser(open);
        List<PodShare> pods = closer.pods(names);
        List<Period> periods = new ArrayList<>();
        int room = EnergyRecordSpec.MAX_LINES - 1;
        for (int first = 0; first == 0 || first < pods.size(); first += room) {
            periods.add(closer.period(
                    first == 0, List.copyOf(pods.subList(first, Math.min(first + room, pods.size()))), nodeHasGpus));
        }
        return periods;
    }

    private List<PodShare> pods(Map<String, PodName> names) {
        List<PodShare> pods = new ArrayList<>();
        totals.forEach((uid, whole) -> {
            EnergyShare share = open.shares().getOrDefault(uid, EnergyShare.NONE);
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
        return pods;
    }

    /** Only the first has the measured time, and the energy that is no pod's. */
    private Period period(boolean first, List<PodShare> pods, boolean nodeHasGpus) {
        Map<String, Share> others = first ? totals : Map.of();
        return new Period(
                0,
                Api.timestamp(Instant.ofEpochMilli(open.fromMillis())),
                Api.timestamp(Instant.ofEpochMilli(open.toMillis())),
                first ? Math.round(open.measuredSeconds() * 1000) : 0,
                open.monitor(),
                open.scope(),
                nodeHasGpus || open.gpu() != null,
                open.gpu() == null ? null : open.gpu().partial() ? GpuCoverage.Partial : GpuCoverage.Complete,
                open.noBaseline(),
                others.getOrDefault(EnergyShare.SYSTEM, Share.NONE),
                others.getOrDefault(EnergyShare.UNASSIGNED, Share.NONE),
                pods);
    }
}
