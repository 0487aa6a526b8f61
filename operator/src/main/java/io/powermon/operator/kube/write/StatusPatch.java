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
        var sameObject = Map.of(
                "op",
                "test",
                "path",
                "/metadata/uid",
                "value",
                resource.getMetadata().getUid());
        var newStatus = Map.of("op", "add", "path", "/status", "value", status);
        client.resource(resource)
                .subresource("status")
                .patch(
                        PatchContext.of(PatchType.JSON),
                        client.getKubernetesSerialization().asJson(List.of(sameObject, newStatus)));
    }
}
