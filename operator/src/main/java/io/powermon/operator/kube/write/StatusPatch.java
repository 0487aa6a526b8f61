package io.powermon.operator.kube.write;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import java.util.Map;

/** Writes the whole status of an object, unless another of the same name has replaced it. */
public final class StatusPatch {
    private StatusPatch() {}

    /**
     * A JSON patch and not an apply, because an outdated CRD refuses an apply with fields that it lacks. From a patch
     * it only drops them, so the condition that says {@code CrdsOutdated} arrives.
     */
    public static void replace(KubernetesClient client, HasMetadata resource, Object status) {
        send(
                client,
                resource,
                operation("test", "/metadata/uid", resource.getMetadata().getUid()),
                status);
    }

    /** For a status that has another writer. It fails with a conflict if the object has changed since it was read. */
    public static void replaceIfUnchanged(KubernetesClient client, HasMetadata resource, Object status) {
        String version = resource.getMetadata().getResourceVersion();
        send(client, resource, operation("replace", "/metadata/resourceVersion", version), status);
    }

    private static Map<String, Object> operation(String name, String path, Object value) {
        return Map.of("op", name, "path", path, "value", value);
    }

    private static void send(KubernetesClient client, HasMetadata resource, Object precondition, Object status) {
        var newStatus = operation("add", "/status", status);
        client.resource(resource)
                .subresource("status")
                .patch(
                        PatchContext.of(PatchType.JSON),
                        client.getKubernetesSerialization().asJson(List.of(precondition, newStatus)));
    }
}
