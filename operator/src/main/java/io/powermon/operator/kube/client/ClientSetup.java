package io.powermon.operator.kube.client;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.impl.KubernetesClientImpl;
import io.fabric8.kubernetes.client.utils.HttpClientUtils;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.powermon.api.TolerantReading;
import io.powermon.operator.config.OperatorConfig;
import io.quarkus.kubernetes.client.KubernetesClientObjectMapperCustomizer;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;

/** The one client of the operator and the SDK. It reads other versions' objects, and its watches cannot freeze. */
@Singleton
class ClientSetup implements KubernetesClientObjectMapperCustomizer {
    @Override
    public void customize(ObjectMapper mapper) {
        TolerantReading.configure(mapper);
    }

    @Produces
    @Singleton
    static KubernetesClient client(Config config, KubernetesSerialization serialization, OperatorConfig operator) {
        config.getRequestConfig().setRequestRetryBackoffLimit(operator.requestRetries());
        HttpClient http = new WatchDeadlineClient(
                HttpClientUtils.getHttpClientFactory().newBuilder(config).build());
        // With no executor, the client makes its usual one.
        return new KubernetesClientImpl(http, config, null, serialization);
    }

    static void close(@Disposes KubernetesClient client) {
        client.close();
    }
}
