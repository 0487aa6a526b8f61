package io.powermon.operator.accounting;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.powermon.api.EnergyRecord;
import io.powermon.api.NodePower;
import io.powermon.ledger.ingest.JobTotals;
import io.powermon.operator.accounting.model.Observations;
import java.time.Instant;
import java.util.Optional;

/** All that accounting asks of the API server. A failed request throws a {@code KubernetesClientException}. */
interface AccountingClient {
    Instant apiServerTime();

    Optional<EnergyRecord> energyRecord(String node);

    /** With its managedFields, which the cache drops. */
    Optional<NodePower> nodePower(String node);

    boolean hasGpus(String node);

    void patchJob(JobTotals.Job job, String mergePatch);

    /** Queues an Event. */
    void announce(HasMetadata about, String reason, String message);

    /** Lists and then watches, and returns at once. Namespaces are watched only if asked for, since that needs a permission. */
    Watches watch(boolean namespaces, Listener listener);

    /** No method may block. */
    interface Listener {
        /** While it is false, lists of objects pause. Watches cannot. */
        boolean hasRoom();

        /**
         * A list's first page has arrived, at the start or after a watch was lost. An object that the list lacks is gone
         * by now. {@code prefix} is that of the names in {@link #onObjectDeleted}.
         */
        void onListBegun(String prefix);

        /** Gets each new version of a pod, ReplicaSet, Job, node or namespace. */
        void onObject(HasMetadata object);

        /** For a pod, node or namespace, named as by {@link Observations#objectOf}. A watch can miss one. */
        void onObjectDeleted(String object);

        void onRecord(EnergyRecord record);

        /** A watch misses none that was unreadable. */
        void onRecordDeleted(String node);
    }

    interface Watches {
        /** Every list has arrived, and every watch is open. */
        boolean areCurrent();

        boolean hasOneStopped();

        void stop();
    }
}
