package io.powermon.operator.cluster;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.powermon.api.TolerantReading;
import io.quarkus.kubernetes.client.KubernetesClientObjectMapperCustomizer;
import jakarta.inject.Singleton;

@Singleton
class ClientSetup implements KubernetesClientObjectMapperCustomizer {
    @Override
    public void customize(ObjectMapper mapper) {
        TolerantReading.configure(mapper);
    }
}
