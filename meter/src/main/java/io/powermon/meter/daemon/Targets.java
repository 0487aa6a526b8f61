package io.powermon.meter.daemon;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toMap;

import io.powermon.api.PowerMeter;
import io.powermon.api.PowerMeterSpec;
import io.powermon.meter.kube.NodeFacts;
import io.powermon.meter.kube.NodePowerFacts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Keeps one {@link Target} for each PDU and each selected node, in step with the cluster. */
final class Targets {
    private static final Comparator<PowerMeter> OLDEST_FIRST = comparing(
                    (PowerMeter meter) -> meter.getMetadata().getCreationTimestamp())
            .thenComparing(meter -> meter.getMetadata().getName());

    private final Services services;
    private final Claims claims = new Claims();
    private final List<CompletableFuture<?>> closing = new ArrayList<>();
    private Map<String, Target> byKey = new LinkedHashMap<>();
    private Set<String> nodeUuids = Set.of();
    /** Only the first targets inherit. A later one's device or Secret is another than the status tells of. */
    private @Nullable Map<String, Handover> saved;

    /** A PowerMeter's targets, and the nodes that it selects in vain. */
    static final class Group {
        final PowerMeter meter;
        final List<Target> targets = new ArrayList<>();
        int taken;

        Group(PowerMeter meter) {
            this.meter = meter;
        }

        String name() {
            return meter.getMetadata().getName();
        }

        boolean selects(NodeFacts node) {
            PowerMeterSpec.Servers servers =
                    meter.getSpec() == null ? null : meter.getSpec().servers();
            return servers != null
                    && (servers.selector() == null || servers.selector().matches(node.labels()));
        }
    }

    Targets(Services services) {
        this.services = services;
        this.saved = services.stateFile().load();
    }

    Collection<Target> all() {
        return byKey.values();
    }

    boolean hasNode(String node) {
        return byKey.containsKey(ServerTarget.key(node));
    }

    List<Group> update() {
        List<Group> groups = services.cluster().meters().stream()
                .sorted(OLDEST_FIRST)
                .map(Group::new)
                .toList();
        groups.forEach(this::addPdus);
        Set<String> uuids = new HashSet<>();
        services.cluster().nodes().forEach((name, node) -> {
            Optional.ofNullable(node.uuid()).ifPresent(uuids::add);
            addServer(name, node, groups);
        });
        nodeUuids = uuids;
        saved = null;

        Map<String, Target> wanted = new LinkedHashMap<>();
        groups.forEach(group -> group.targets.forEach(target -> wanted.put(target.key(), target)));
        closing.removeIf(CompletableFuture::isDone);
        for (Target target : byKey.values()) {
            if (wanted.get(target.key()) != target) {
                claims.release(target);
                closing.add(target.close());
            }
        }
        byKey = wanted;
        byKey.values().forEach(target -> target.takeResult(claims));
        return groups;
    }

    private void addPdus(Group group) {
        PowerMeterSpec spec = group.meter.getSpec();
        for (PowerMeterSpec.Pdu pdu : spec == null ? List.<PowerMeterSpec.Pdu>of() : spec.pdus()) {
            String key = PduTarget.key(group.name(), pdu.name());
            Endpoint endpoint = Endpoint.ofPdu(spec, pdu);
            PduTarget target = byKey.get(key) instanceof PduTarget known
                            && known.endpoint().equals(endpoint)
                    ? known
                    : new PduTarget(
                            group.name(),
                            pdu.name(),
                            endpoint,
                            inherited(key, Handover.of(group.meter.getStatus(), pdu.name())),
                            services);
            target.configure(group.meter);
            group.targets.add(target);
        }
    }

    private void addServer(String name, NodeFacts node, List<Group> groups) {
        NodePowerFacts power = services.cluster().nodePowers().get(name);
        if (power == null || !power.monitored()) {
            return;
        }
        List<Group> selecting =
                groups.stream().filter(group -> group.selects(node)).toList();
        if (selecting.isEmpty()) {
            return;
        }
        selecting.stream().skip(1).forEach(younger -> younger.taken++);
        Group group = selecting.get(0);
        String key = ServerTarget.key(name);
        Endpoint endpoint = Endpoint.ofServer(group.meter.getSpec(), name, node);
        var assignment = new ServerTarget.Assignment(group.name(), group.meter.getSpec(), power);
        ServerTarget target =
                byKey.get(key) instanceof ServerTarget known && known.endpoint().equals(endpoint)
                        ? known
                        : new ServerTarget(
                                name,
                                endpoint,
                                assignment,
                                inherited(key, Handover.of(power.reading())),
                                uuid -> nodeUuids.contains(uuid),
                                services);
        target.configure(assignment);
        group.targets.add(target);
    }

    private Handover inherited(String key, Handover ofStatus) {
        return saved == null
                ? Handover.NONE
                : saved.getOrDefault(key, Handover.NONE).orLater(ofStatus);
    }

    Map<String, Handover> handovers() {
        return all().stream().collect(toMap(Target::key, target -> target.handover(target.logins())));
    }

    /** Logs out everywhere, and waits for that until the limit. Returns what is left for the next meter. */
    Map<String, Handover> close(Duration limit) {
        Map<String, Handover> left = new ConcurrentHashMap<>(handovers());
        for (Target target : all()) {
            closing.add(target.close().thenAccept(handover -> left.put(target.key(), handover)));
        }
        CompletableFuture.allOf(closing.toArray(CompletableFuture[]::new))
                .completeOnTimeout(null, limit.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        return left;
    }
}
