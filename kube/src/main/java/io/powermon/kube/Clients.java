package io.powermon.kube;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.impl.KubernetesClientImpl;
import io.fabric8.kubernetes.client.utils.HttpClientUtils;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;

/** Makes a client that gives up a frozen connection. */
public final class Clients {
    private static final int REWATCH_MILLIS = 250;

    private Clients() {}

    public static KubernetesClient create(Config config, KubernetesSerialization serialization) {
        // With HTTP/2 a timeout ends only its request, and the next one takes the same frozen connection.
        config.setHttp2Disable(true);
        // Each watch ends often, and its cache is behind until the next begins.
        config.getRequestConfig().setWatchReconnectInterval(REWATCH_MILLIS);
        HttpClient http = new WatchDeadlineClient(
                HttpClientUtils.getHttpClientFactory().newBuilder(config).build());
        // With no executor, the client makes its usual one.
        return new KubernetesClientImpl(http, config, null, serialization);
    }
}
