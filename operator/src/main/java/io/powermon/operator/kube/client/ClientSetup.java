package io.powermon.operator.kube.client;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.powermon.api.TolerantReading;
import io.powermon.kube.Clients;
import io.powermon.kube.Leadership;
import io.powermon.operator.config.OperatorConfig;
import io.powermon.operator.scheduling.OperatorClock;
import io.quarkus.kubernetes.client.KubernetesClientObjectMapperCustomizer;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;

/** The one client of the operator and the SDK, which reads other versions' objects, and the election that uses it. */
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
        return Clients.create(config, serialization);
    }

    @Produces
    @Singleton
    static Leadership leadership(KubernetesClient client, OperatorConfig config, OperatorClock clock) {
        var candidate = new Leadership.Candidate(config.namespace(), config.podName(), "powermon-operator");
        return new Leadership(client, candidate, clock::nanoTime, clock);
    }

    static void close(@Disposes KubernetesClient client) {
        client.close();
    }
}
