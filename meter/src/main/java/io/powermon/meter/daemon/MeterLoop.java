package io.powermon.meter.daemon;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.powermon.api.PowerMeter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One term as leader. Each pass brings the targets in step with the cluster, takes the results of the polls and writes
 * that have ended, and starts those that are due. Only those block, on other threads, so all state has one thread.
 */
public final class MeterLoop implements AutoCloseable {
    public static final Duration PASS_PERIOD = Duration.ofSeconds(1);

    /** Of the product's write budget. The operator leaves up to 32.5% for routine readings. */
    private static final double SHARE_FOR_READINGS = 0.32;

    private static final double SHARE_FOR_STATUSES = 0.03;
    private static final Duration SAVE_PERIOD = Duration.ofSeconds(5);
    /** Leaves time to free the Lease within a pod's 30 s. */
    private static final Duration LONGEST_CLOSE = Duration.ofSeconds(15);

    private final Services services;
    private final Targets targets;
    private final Writer readings;
    private final Writer statuses;
    private final Map<String, StatusWrites> statusWritesByUid = new HashMap<>();
    private Map<String, Logins> savedLogins = Map.of();
    private long savedNanos;

    /** What a pass found. */
    public record Overview(List<MeterSummary> meters, int waitingWrites) {}

    public MeterLoop(Services services) {
        this.services = services;
        long now = services.clock().nanos();
        targets = new Targets(services);
        readings = new Writer(
                SHARE_FOR_READINGS * services.writesPerSecond(),
                services.threads().writes(),
                now);
        statuses = new Writer(
                SHARE_FOR_STATUSES * services.writesPerSecond(),
                services.threads().writes(),
                now);
        savedNanos = now;
    }

    /** To the nearest pass. */
    static boolean hasPassed(Duration period, long sinceNanos, long nowNanos) {
        return nowNanos - sinceNanos >= period.toNanos() - PASS_PERIOD.toNanos() / 2;
    }

    public Overview pass() {
        long now = services.clock().nanos();
        services.secrets().expire();
        readings.takeReplies();
        statuses.takeReplies();
        List<Targets.Group> groups = targets.update();
        save(now);
        startPolls(groups, now);
        services.devices().forgetUnused();
        List<MeterSummary> summaries = groups.stream()
                .map(group -> MeterSummary.of(group.name(), group.targets, group.taken))
                .toList();
        return new Overview(summaries, writeReadings(now) + writeStatuses(groups, summaries, now));
    }

    /** A pass starts little more than its share, which spreads a fleet's polls over their period. */
    private void startPolls(List<Targets.Group> groups, long now) {
        for (Targets.Group group : groups) {
            if (!group.targets.isEmpty()) {
                double allowed = 10
                        + 1.1
                                * group.targets.size()
                                * PASS_PERIOD.toSeconds()
                                / group.meter.getSpec().pollSeconds();
                for (Target target : group.targets) {
                    if (allowed >= 1 && target.pollIfDue(now)) {
                        allowed--;
                    }
                }
            }
        }
    }

    private int writeReadings(long now) {
        List<ServerTarget> servers = targets.all().stream()
                .filter(ServerTarget.class::isInstance)
                .map(ServerTarget.class::cast)
                .toList();
        int fleetSeconds = readings.secondsFor(
                servers.stream().filter(ServerTarget::isWrittenOften).count());
        List<Writer.Write> wanted = new ArrayList<>();
        servers.forEach(server -> server.write(fleetSeconds, now).ifPresent(wanted::add));
        services.cluster().nodePowers().forEach((node, power) -> {
            if (power.reading() != null && !targets.hasNode(node)) {
                wanted.add(new Writer.Write(
                        ServerTarget.key(node),
                        false,
                        now,
                        () -> services.cluster().removeReading(node),
                        () -> {}));
            }
        });
        return readings.send(wanted, now);
    }

    private int writeStatuses(List<Targets.Group> groups, List<MeterSummary> summaries, long now) {
        statusWritesByUid
                .keySet()
                .retainAll(groups.stream()
                        .map(group -> group.meter.getMetadata().getUid())
                        .collect(toSet()));
        List<Writer.Write> wanted = new ArrayList<>();
        for (int i = 0; i < groups.size(); i++) {
            PowerMeter meter = groups.get(i).meter;
            statusWritesByUid
                    .computeIfAbsent(meter.getMetadata().getUid(), uid -> new StatusWrites(services))
                    .next(meter, summaries.get(i), statuses.secondsFor(groups.size()), now)
                    .ifPresent(wanted::add);
        }
        return statuses.send(wanted, now);
    }

    private void save(long now) {
        Map<String, Logins> logins = targets.all().stream()
                .filter(target -> !target.logins().equals(Logins.NONE))
                .collect(toMap(Target::key, Target::logins));
        if (!logins.equals(savedLogins) || hasPassed(SAVE_PERIOD, savedNanos, now)) {
            services.stateFile().save(targets.handovers());
            savedLogins = logins;
            savedNanos = now;
        }
    }

    @Override
    public void close() {
        services.stateFile().save(targets.close(LONGEST_CLOSE));
    }
}
