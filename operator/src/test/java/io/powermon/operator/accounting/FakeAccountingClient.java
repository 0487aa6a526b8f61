package io.powermon.operator.accounting;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.powermon.api.EnergyRecord;
import io.powermon.api.NodePower;
import io.powermon.ledger.ingest.JobTotals;
import io.powermon.operator.controller.node.model.Fixtures;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An API server whose watches deliver what a test gives them. */
final class FakeAccountingClient implements AccountingClient, AccountingClient.Watches {
    Duration clockAhead = Duration.ZERO;
    boolean listed = true;
    boolean watching;
    int lists;
    final List<String> events = new ArrayList<>();

    private final InstantSource clock;
    private final Map<String, EnergyRecord> records = new HashMap<>();
    Listener listener;

    FakeAccountingClient(InstantSource clock) {
        this.clock = clock;
    }

    void putWorkload(HasMetadata workload) {
        listener.onObject(workload);
    }

    void putRecord(String node, String spec) {
        records.put(node, Fixtures.parse("{metadata: {name: %s}, spec: %s}".formatted(node, spec), EnergyRecord.class));
        listener.onRecord(records.get(node));
    }

    void deleteRecord(String node) {
        records.remove(node);
        listener.onRecordDeleted(node);
    }

    @Override
    public Instant apiServerTime() {
        return clock.instant().plus(clockAhead);
    }

    @Override
    public Optional<EnergyRecord> energyRecord(String node) {
        return Optional.ofNullable(records.get(node));
    }

    @Override
    public Optional<NodePower> nodePower(String node) {
        return Optional.empty();
    }

    @Override
    public boolean hasGpus(String node) {
        return false;
    }

    @Override
    public void patchJob(JobTotals.Job job, String mergePatch) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void announce(HasMetadata about, String reason, String message) {
        events.add(reason + " " + message);
    }

    @Override
    public Watches watch(boolean namespaces, Listener newListener) {
        listener = newListener;
        lists++;
        watching = true;
        return this;
    }

    @Override
    public boolean areCurrent() {
        return listed;
    }

    @Override
    public boolean hasOneStopped() {
        return false;
    }

    @Override
    public void stop() {
        watching = false;
    }
}
