package io.powermon.operator.accounting;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.powermon.api.EnergyRecord;
import io.powermon.api.NodePower;
import io.powermon.ledger.ingest.JobTotals;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;

/** All that accounting asks of the API server. A failed request throws a {@code KubernetesClientException}. */
interface AccountingClient {
    Instant apiServerTime();

    Optional<EnergyRecord> energyRecord(String node);

    /** With its managedFields, which the cache drops. */
    Optional<NodePower> nodePower(String node);

    boolean hasGpus(String node);

    void patchJob(JobTotals.Job job, String mergePatch);

    /**
     * Lists and then watches, and returns at once. The callbacks must not block.
     *
     * @param onWorkload gets each new version of a pod, ReplicaSet or Job
     * @param onRecord gets each new version of an EnergyRecord
     * @param onRecordDeleted gets the name of an unreadable EnergyRecord that was deleted
     */
    Watches watch(Consumer<HasMetadata> onWorkload, Consumer<EnergyRecord> onRecord, Consumer<String> onRecordDeleted);

    interface Watches {
        /** Every list has arrived, and every watch is open. */
        boolean areCurrent();

        boolean hasOneStopped();

        void stop();
    }
}
