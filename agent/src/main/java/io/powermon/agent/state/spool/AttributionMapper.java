package io.powermon.agent.state.spool;

import static io.powermon.agent.state.Conversions.eachValue;
import static io.powermon.agent.state.Conversions.unlessNull;

import io.powermon.agent.attribution.AccountingConfig;
import io.powermon.agent.attribution.AccountingConfig.Correction;
import io.powermon.agent.attribution.AttributionState;
import io.powermon.agent.attribution.AttributionState.Position;
import io.powermon.agent.attribution.CpuTimeWeights;
import io.powermon.agent.attribution.EnergyShare;
import io.powermon.agent.attribution.GpuAttribution;
import io.powermon.agent.attribution.GpuCursor;
import io.powermon.agent.attribution.LearnedIdle;
import io.powermon.agent.attribution.LearnedIdle.Estimate;
import io.powermon.agent.attribution.OpenPeriod;
import io.powermon.agent.attribution.OpenPeriod.GpuShares;
import io.powermon.agent.attribution.PendingGpuEnergy;
import io.powermon.agent.host.cgroups.CpuUsage;
import io.powermon.agent.host.cgroups.Machine;
import io.powermon.agent.host.cgroups.PodName;
import io.powermon.agent.state.Conversions;
import io.powermon.agent.state.format.StoredAccounting;
import io.powermon.agent.state.format.StoredAccounting.StoredConfig;
import io.powermon.agent.state.format.StoredAccounting.StoredCorrection;
import io.powermon.agent.state.format.StoredAccounting.StoredMachine;
import io.powermon.agent.state.format.StoredAttribution;
import io.powermon.agent.state.format.StoredAttribution.CgroupCounters;
import io.powermon.agent.state.format.StoredAttribution.CpuTime;
import io.powermon.agent.state.format.StoredAttribution.Cursor;
import io.powermon.agent.state.format.StoredAttribution.Gpus;
import io.powermon.agent.state.format.StoredAttribution.Idle;
import io.powermon.agent.state.format.StoredAttribution.IdleWatts;
import io.powermon.agent.state.format.StoredAttribution.Joules;
import io.powermon.agent.state.format.StoredAttribution.Name;
import io.powermon.agent.state.format.StoredAttribution.Open;
import io.powermon.agent.state.format.StoredAttribution.OpenGpus;
import io.powermon.agent.state.format.StoredAttribution.Pending;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Converts between attribution's records and the stored ones. Each {@code store} is followed by its inverse. */
public final class AttributionMapper {
    private AttributionMapper() {}

    static StoredConfig store(AccountingConfig config) {
        return new StoredConfig(
                config.monitor(),
                config.settings(),
                new StoredMachine(config.machine().cpus(), config.machine().gpus()),
                unlessNull(
                        config.correction(),
                        each -> new StoredCorrection(each.calibrationPermille(), each.addsGpus())));
    }

    public static @Nullable AccountingConfig configOf(StoredAccounting saved) {
        return unlessNull(
                saved.config(),
                config -> new AccountingConfig(
                        config.monitor(),
                        config.settings(),
                        new Machine(config.machine().cpus(), config.machine().gpus()),
                        unlessNull(
                                config.correction(),
                                each -> new Correction(each.calibrationPermille(), each.addsGpus()))));
    }

    static @Nullable StoredAttribution store(AttributionState state) {
        return unlessNull(
                state.position(),
                at -> new StoredAttribution(
                        at.bootId(),
                        at.observedNanos(),
                        Conversions.store(at.metered()),
                        at.meteredUntilMillis(),
                        at.scope(),
                        store(state.weights()),
                        unlessNull(state.open(), AttributionMapper::store),
                        eachValue(state.learnedIdle(), AttributionMapper::store),
                        eachValue(state.names(), pod -> new Name(pod.namespace(), pod.name())),
                        unlessNull(state.gpus(), AttributionMapper::store)));
    }

    public static AttributionState attributionOf(StoredAccounting saved) {
        StoredAttribution state = saved.attribution();
        if (state == null) {
            return new AttributionState();
        }
        return new AttributionState(
                new Position(
                        state.bootId(),
                        state.observedNanos(),
                        Conversions.restore(state.metered()),
                        state.meteredUntilMillis(),
                        state.lastScope()),
                restore(state.cpuTime()),
                unlessNull(state.open(), AttributionMapper::restore),
                eachValue(state.idle(), AttributionMapper::restore),
                eachValue(state.names(), pod -> new PodName(pod.namespace(), pod.name())),
                unlessNull(state.gpus(), AttributionMapper::restore));
    }

    private static CpuTime store(CpuTimeWeights time) {
        return new CpuTime(
                unlessNull(
                        time.last(), last -> new CgroupCounters(last.nodeNanos(), last.allPodsNanos(), last.byPod())),
                time.pods(),
                time.system(),
                time.unassigned(),
                time.latestUse(),
                time.undercharged());
    }

    private static CpuTimeWeights restore(CpuTime time) {
        return new CpuTimeWeights(
                unlessNull(time.last(), last -> new CpuUsage(last.nodeNanos(), last.allPodsNanos(), last.byPod())),
                time.pods(),
                time.system(),
                time.unassigned(),
                time.latestUse(),
                time.undercharged());
    }

    private static Open store(OpenPeriod open) {
        return new Open(
                open.fromMillis(),
                open.toMillis(),
                open.fromJoules(),
                open.toJoules(),
                open.measuredSeconds(),
                open.monitor(),
                open.scope(),
                open.noBaseline(),
                store(open.shares()),
                unlessNull(open.gpu(), gpu -> new OpenGpus(store(gpu.shares()), gpu.partial())));
    }

    private static OpenPeriod restore(Open open) {
        return new OpenPeriod(
                open.fromMillis(),
                open.toMillis(),
                open.fromJoules(),
                open.toJoules(),
                open.measuredSeconds(),
                open.monitor(),
                open.scope(),
                open.noBaseline(),
                restore(open.shares()),
                unlessNull(open.gpu(), gpu -> new GpuShares(restore(gpu.shares()), gpu.partial())));
    }

    private static Map<String, Joules> store(Map<String, EnergyShare> shares) {
        return eachValue(
                shares,
                share -> new Joules(
                        share.activeJoules(),
                        share.idleJoules(),
                        share.partial(),
                        share.ended(),
                        share.estimated(),
                        share.unusedJoules()));
    }

    private static Map<String, EnergyShare> restore(Map<String, Joules> shares) {
        return eachValue(
                shares,
                share -> new EnergyShare(
                        share.activeJoules(),
                        share.idleJoules(),
                        share.partial(),
                        share.ended(),
                        share.estimated(),
                        share.unusedJoules()));
    }

    private static Idle store(LearnedIdle idle) {
        return new Idle(store(idle.earlier()), store(idle.lately()), idle.latelySinceMillis());
    }

    private static LearnedIdle restore(Idle idle) {
        return new LearnedIdle(restore(idle.earlier()), restore(idle.lately()), idle.latelySinceMillis());
    }

    private static IdleWatts store(Estimate idle) {
        return new IdleWatts(idle.watts(), idle.busyShare(), idle.restMinutes());
    }

    private static Estimate restore(IdleWatts idle) {
        return new Estimate(idle.watts(), idle.busyShare(), idle.restMinutes());
    }

    private static Gpus store(GpuAttribution gpus) {
        return new Gpus(
                store(gpus.pending()),
                gpus.addedJoules(),
                gpus.watts(),
                gpus.peakWatts(),
                gpus.steadySeconds(),
                gpus.nonGpuWatts(),
                unlessNull(gpus.idlePower(), AttributionMapper::store));
    }

    private static GpuAttribution restore(Gpus gpus) {
        return new GpuAttribution(
                restore(gpus.pending()),
                gpus.addedJoules(),
                gpus.watts(),
                gpus.peakWatts(),
                gpus.steadySeconds(),
                gpus.nonGpuWatts(),
                unlessNull(gpus.idlePower(), AttributionMapper::restore));
    }

    private static Pending store(PendingGpuEnergy pending) {
        return new Pending(
                eachValue(pending.cursors(), AttributionMapper::store),
                store(pending.byHolder()),
                pending.freshJoules(),
                pending.partial(),
                pending.currentHolders(),
                pending.unreadGpus());
    }

    private static PendingGpuEnergy restore(Pending pending) {
        return new PendingGpuEnergy(
                eachValue(pending.cursors(), AttributionMapper::restore),
                restore(pending.byHolder()),
                pending.freshJoules(),
                pending.partial(),
                pending.currentHolders(),
                pending.unreadGpus());
    }

    private static Cursor store(GpuCursor gpu) {
        return new Cursor(
                gpu.joules(),
                gpu.gapSeconds(),
                gpu.untilNanos(),
                gpu.watts(),
                unlessNull(gpu.fractions(), AttributionMapper::store),
                store(gpu.fractionSums()),
                gpu.zeroUtilization());
    }

    private static GpuCursor restore(Cursor gpu) {
        return new GpuCursor(
                gpu.joules(),
                gpu.gapSeconds(),
                gpu.untilNanos(),
                gpu.watts(),
                unlessNull(gpu.fractions(), AttributionMapper::restore),
                restore(gpu.fractionSums()),
                gpu.zeroUtilization());
    }
}
