package io.powermon.operator.kube;

import io.fabric8.kubernetes.client.informers.SharedIndexInformer;

/** Whether an informer is keeping its cache current. */
interface InformerState {
    /** Its first list has arrived. */
    boolean hasSynced();

    boolean isWatching();

    /** It will never watch again. */
    boolean hasStopped();

    static InformerState of(SharedIndexInformer<?> informer) {
        return new InformerState() {
            @Override
            public boolean hasSynced() {
                return informer.hasSynced();
            }

            @Override
            public boolean isWatching() {
                return informer.isWatching();
            }

            @Override
            public boolean hasStopped() {
                return informer.stopped().toCompletableFuture().isDone();
            }
        };
    }
}
