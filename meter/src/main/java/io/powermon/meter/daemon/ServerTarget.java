package io.powermon.meter.daemon;

import static java.util.Objects.requireNonNull;

import io.powermon.api.MeterReading;
import io.powermon.api.MeterReading.State;
import io.powermon.api.MeterReadingBuilder;
import io.powermon.api.PowerMeterSpec;
import io.powermon.api.PowerMeterStatus;
import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import io.powermon.meter.device.Sample;
import io.powermon.meter.device.SystemIdentity;
import io.powermon.meter.kube.NodePowerFacts;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A node's BMC. It is polled while the node needs it, and otherwise checked now and then as a second opinion. */
final class ServerTarget extends Target {
    private static final Duration CHECK_PERIOD = Duration.ofMinutes(30);
    private static final Duration FAILED_CHECK_PERIOD = Duration.ofMinutes(5);
    /** Fewer leave the last reading standing, and the polls around them are joined. */
    private static final int FAILURES_UNTIL_FAILING = 3;

    private final String node;
    private final Handover inherited;
    private final Predicate<String> isANodesUuid;
    private final EnergyCount count = new EnergyCount();
    private final ReadingWrites writes;
    private AgentComparison opinion = new AgentComparison();
    private Assignment assignment;
    private @Nullable Finding finding;
    private int failures;

    /** The node's PowerMeter and NodePower as they are now. */
    record Assignment(String meter, PowerMeterSpec spec, NodePowerFacts power) {
        boolean isPolled() {
            return power.inBandWatts() == null || requireNonNull(spec.servers()).mode() == PowerMeterSpec.Mode.Always;
        }

        Duration poll() {
            return Duration.ofSeconds(spec.pollSeconds());
        }
    }

    private record Finding(
            State state,
            @Nullable Cause cause,
            String reason,
            @Nullable Double watts,
            long nanos,
            Instant time) {
        boolean isUsed() {
            return state == State.Working || state == State.Off;
        }
    }

    ServerTarget(
            String node,
            Endpoint endpoint,
            Assignment assignment,
            Handover inherited,
            Predicate<String> isANodesUuid,
            Services services) {
        super(key(node), endpoint, inherited.logins(), services);
        this.node = node;
        this.assignment = assignment;
        this.inherited = inherited;
        this.isANodesUuid = isANodesUuid;
        this.writes = new ReadingWrites(node, services.cluster());
        if (inherited.count() != null) {
            count.inherit(
                    inherited.count(),
                    Duration.between(inherited.instant(), services.wallClock().instant()),
                    services.clock().nanos());
        }
    }

    static String key(String node) {
        return "node " + node;
    }

    void configure(Assignment latest) {
        assignment = latest;
    }

    @Override
    String name() {
        return node;
    }

    @Override
    @Nullable
    State state() {
        return finding == null ? null : finding.state;
    }

    @Override
    Optional<PowerMeterStatus.Problem> problem() {
        return finding == null || finding.cause == null
                ? Optional.empty()
                : Optional.of(new PowerMeterStatus.Problem(node, finding.cause.name(), finding.reason));
    }

    @Override
    Duration period() {
        if (assignment.isPolled() || (fault() == null && opinion.isConfirming())) {
            return assignment.poll();
        }
        return fault() == null ? CHECK_PERIOD : FAILED_CHECK_PERIOD;
    }

    @Override
    Poller.Request request(Secrets.Version secret) {
        return new Poller.Request(secret, !assignment.power.agentReports(), !assignment.isPolled());
    }

    @Override
    void accept(Sample sample, Poller.Result result) throws MeterFault {
        SystemIdentity system = sample.system();
        if (system != null && !system.confirmed() && system.uuid() != null && isANodesUuid.test(system.uuid())) {
            throw new MeterFault(Cause.WrongSystem, "this BMC has another Node's UUID; correct the address");
        }
        Double watts = sample.watts();
        if (!assignment.isPolled()) {
            count.interrupt();
            opinion.observe(sample, requireNonNull(assignment.power.inBandWatts()), result.nanos());
            boolean disputed = opinion.isDisputed();
            finding = new Finding(
                    disputed ? State.Disputed : State.Standby,
                    disputed ? Cause.Disagrees : null,
                    opinion.reason(),
                    null,
                    result.nanos(),
                    result.time());
        } else {
            opinion = new AgentComparison();
            if (sample.off()) {
                count.interrupt();
            } else {
                count.add(requireNonNull(watts), result.nanos(), longestJoin());
            }
            finding = new Finding(
                    sample.off() ? State.Off : State.Working,
                    null,
                    sample.explanation().intern(),
                    watts,
                    result.nanos(),
                    result.time());
        }
        failures = 0;
    }

    private Duration longestJoin() {
        return assignment.poll().multipliedBy(FAILURES_UNTIL_FAILING).plusSeconds(10);
    }

    @Override
    void fail(MeterFault fault, Poller.Result result) {
        failures++;
        boolean mayPass = assignment.isPolled()
                && failures < FAILURES_UNTIL_FAILING
                && fault.cause().mayPass();
        if (mayPass && (finding == null ? inherited.count() != null : finding.isUsed())) {
            return;
        }
        count.interrupt();
        finding = new Finding(State.Failing, fault.cause(), fault.reason(), null, result.nanos(), result.time());
    }

    @Override
    Handover handover(Logins logins) {
        return finding == null
                ? new Handover(inherited.time(), logins, inherited.count())
                : new Handover(finding.time.toString(), logins, EnergyCount.Saved.of(reading(finding)));
    }

    /** Whether its writes come as often as an agent's. */
    boolean isWrittenOften() {
        return finding != null && finding.isUsed();
    }

    /** @param fleetSeconds the shortest interval at which the budget allows writes of every such node */
    Optional<Writer.Write> write(int fleetSeconds, long nowNanos) {
        // A write makes a reading fresh, so an old one must wait for the next poll.
        if (finding == null
                || (finding.isUsed() && nowNanos - finding.nanos > longestJoin().toNanos())) {
            return Optional.empty();
        }
        writes.setInterval(
                assignment.spec.pollSeconds(), Math.max(fleetSeconds, assignment.power.reportIntervalSeconds()));
        return writes.next(reading(finding), finding.nanos, assignment.power.express());
    }

    private MeterReading reading(Finding found) {
        MeterReading stored = assignment.power.reading();
        return MeterReadingBuilder.builder()
                .name(assignment.meter)
                .state(found.state)
                .cause(found.cause == null ? null : found.cause.name())
                .reason(found.reason)
                .watts(found.watts == null ? null : (Integer) (int) Math.max(1, Math.round(found.watts)))
                .epoch(count.epoch())
                .joules(count.joules())
                .measuredMillis(count.measuredMillis())
                .time(found.time.toString())
                .sequence(writes.nextSequence(stored))
                .intervalSeconds(found.isUsed() ? writes.intervalSeconds() : (int) CHECK_PERIOD.toSeconds())
                .retryTime(logins().retryTime())
                .session(logins().session())
                .build();
    }
}
