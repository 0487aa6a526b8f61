package io.powermon.operator.kube.write;

import io.powermon.operator.kube.write.model.Write;

/** The part of the {@link WriteQueue} that controllers use. Neither call waits for the API server. */
public interface WriteSubmitter {
    /** Takes the place of a waiting write with the same key. */
    void submit(Write write);

    void withdraw(String key);
}
