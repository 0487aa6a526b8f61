package io.powermon.agent.attribution;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.powermon.agent.host.cgroups.Machine;
import io.powermon.agent.host.cgroups.PodName;
import io.powermon.agent.sampling.PodSnapshot;
import io.powermon.agent.sampling.PodSnapshot.Series;
import io.powermon.agent.sampling.gpu.GpuReport;
import io.powermon.api.Accounting;
import io.powermon.energy.Component;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.plausibility.Disproof;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns successive observations into each pod's power and energy, for the metrics. It divides energy as the ledger's
 * periods do, but shares no state with them: it saves nothing, so a restart cannot count anything twice.
 */
public final class PodMeter {
    static final int MAX_PODS = 500;

    /** As long as Prometheus looks back, so any usable scrape interval sees an ended pod's last total. */
    private static final long KEEP_ENDED_NANOS = Duration.ofMinutes(5).toNanos();

    // No pod can have these names. The first two are the reports' rows.
    static final PodName SYSTEM = new PodName("(system)", "(system)");
    static final PodName UNASSIGNED = new PodName("(unassigned)", "(unassigned)");
    static final PodName OTHER = new PodName("(other)", "(other)");
    private static final Set<PodName> NO_PODS = Set.of(SYSTEM, UNASSIGNED, OTHER);

    /** A pod's figure includes its share of idle, so the baseline makes no difference to it. */
    private static final AccountingConfig ANY_BASELINE =
            new AccountingConfig("", Accounting.DEFAULTS, new Machine(1, false), null);

    private final Map<String, PodName> namesByUid = new HashMap<>();

    /** The pods that have series of their own. Pods that follow each other under one name share them. */
    private final Map<PodName, Long> lastSeenNanos = new HashMap<>();

    private final Map<Series, Double> joules = new HashMap<>();
    private AttributionState attribution = new AttributionState();
    private @Nullable MeanPower byCpuTime;

    /** The GPUs that were seen to draw power at every observation since energy was last divided. */
    private Set<String> drawingSinceDivided = new HashSet<>();

    private Set<String> holders = Set.of();

    /** An ended holder's last joules are taken from the node's at once, and a lagging BMC shows them only later. */
    private @Nullable Long holderEndedNanos;

    private volatile PodSnapshot snapshot = PodSnapshot.NONE;

    /**
     * Over the last interval that was divided.
     *
     * @param watts by pod UID
     * @param gpusApart the GPUs that were read all through it
     */
    private record MeanPower(Component component, Map<String, Double> watts, Set<String> gpusApart, long expiresNanos) {
        /** Any other GPU's power is still in a whole-node figure, or too much was taken out for the time that it missed. */
        boolean goesWith(Set<String> drawingGpus) {
            return component != Component.Node || gpusApart.containsAll(drawingGpus);
        }
    }

    /** Any thread may call it. */
    public PodSnapshot snapshot() {
        return snapshot;
    }

    /** The energy up to the next observation is not counted. The totals stay. */
    public void skip() {
        attribution = new AttributionState();
        byCpuTime = null;
    }

    /** {@code expiresNanos} is when the readings behind the observation stop being current. */
    public void update(NodeObservation now, long expiresNanos) {
        boolean first = attribution.position() == null;
        OpenPeriod divided = attribution.advance(now, ANY_BASELINE);
        Set<String> drawing = drawingGpus(now);
        drawingSinceDivided.retainAll(drawing);
        namesByUid.putAll(now.names());
        Component metered =
                now.scope() == null ? null : Component.valueOf(now.scope().name());
        if (now.cpu() != null && metered != null) {
            now.cpu().byPod().keySet().forEach(uid -> add(uid, metered, 0, now));
        }
        now.gpuHolders().values().stream()
                .flatMap(holding -> holding.holders().stream())
                .forEach(holder -> {
                    namesByUid.put(holder.uid(), holder.name());
                    add(holder.uid(), Component.Gpu, 0, now);
                });
        if (divided != null) {
            add(divided, now, expiresNanos);
        }
        if (first || divided != null) {
            drawingSinceDivided = new HashSet<>(drawing);
        }
        forgetEndedPods(now.nanos());
        boolean bmcMayLag = hasJustLostHolder(now) && metered == Component.Node;
        if (byCpuTime != null
                && (bmcMayLag
                        || byCpuTime.component != metered
                        || now.nanos() - byCpuTime.expiresNanos >= 0
                        || !byCpuTime.goesWith(drawing))) {
            byCpuTime = null;
        }
        snapshot = new PodSnapshot(Map.copyOf(joules), watts(now), expiresNanos);
    }

    private boolean hasJustLostHolder(NodeObservation now) {
        Set<String> before = holders;
        holders = PendingGpuEnergy.holdersIn(now.gpuHolders());
        if (!holders.containsAll(before)) {
            holderEndedNanos = now.nanos();
        }
        return holderEndedNanos != null
                && MonotonicClock.seconds(now.nanos() - holderEndedNanos) < Disproof.LONGEST_LAG_SECONDS;
    }

    private static Set<String> drawingGpus(NodeObservation now) {
        return now.gpus().gpus().stream()
                .filter(gpu -> requireNonNullElse(gpu.watts(), 0.0) > 0)
                .map(GpuReport::id)
                .collect(toSet());
    }

    private void add(OpenPeriod divided, NodeObservation now, long expiresNanos) {
        byCpuTime = null;
        if (divided.scope() != null && divided.measuredSeconds() > 0) {
            Component component = Component.valueOf(divided.scope().name());
            Map<String, Double> watts = new HashMap<>();
            divided.shares().forEach((key, share) -> {
                add(key, component, share.joules(), now);
                watts.put(key, share.joules() / divided.measuredSeconds());
            });
            byCpuTime = new MeanPower(component, watts, Set.copyOf(drawingSinceDivided), expiresNanos);
        }
        if (divided.gpu() != null) {
            divided.gpu().shares().forEach((key, share) -> add(key, Component.Gpu, share.joules(), now));
        }
    }

    private void add(String key, Component component, double more, NodeObservation now) {
        PodName name = namesByUid.get(key);
        if (name != null && (lastSeenNanos.size() < MAX_PODS || lastSeenNanos.containsKey(name))) {
            lastSeenNanos.put(name, now.nanos());
        }
        joules.merge(seriesOf(key, component), more, Double::sum);
    }

    private Series seriesOf(String key, Component component) {
        PodName name = namesByUid.get(key);
        return new Series(
                switch (key) {
                    case EnergyShare.SYSTEM -> SYSTEM;
                    case EnergyShare.UNASSIGNED -> UNASSIGNED;
                    default -> name != null && lastSeenNanos.containsKey(name) ? name : OTHER;
                },
                component);
    }

    private void forgetEndedPods(long nowNanos) {
        namesByUid.keySet().removeIf(uid -> !attribution.isStillNamed(uid));
        // A pod that runs keeps its series while the node has no reading.
        namesByUid.values().forEach(name -> lastSeenNanos.replace(name, nowNanos));
        if (lastSeenNanos.values().removeIf(seen -> nowNanos - seen > KEEP_ENDED_NANOS)) {
            joules.keySet()
                    .removeIf(series -> !lastSeenNanos.containsKey(series.pod()) && !NO_PODS.contains(series.pod()));
        }
    }

    private Map<Series, Double> watts(NodeObservation now) {
        Map<Series, Double> watts = new HashMap<>();
        MeanPower mean = byCpuTime;
        if (mean != null) {
            mean.watts.forEach((key, part) -> {
                if (key.equals(EnergyShare.SYSTEM)
                        || key.equals(EnergyShare.UNASSIGNED)
                        || attribution.weights().isRunning(key)) {
                    watts.merge(seriesOf(key, mean.component), part, Double::sum);
                }
            });
        }
        // Not from the energy, which is charged late and unevenly while a BMC catches up with the GPUs.
        for (GpuReport gpu : now.gpus().gpus()) {
            Double whole = gpu.watts();
            if (whole != null) {
                GpuCursor.fractionsOf(gpu, now.gpuHolders().get(gpu.id()))
                        .forEach((key, part) ->
                                watts.merge(seriesOf(key, Component.Gpu), whole * part.joules(), Double::sum));
            }
        }
        return watts;
    }
}
