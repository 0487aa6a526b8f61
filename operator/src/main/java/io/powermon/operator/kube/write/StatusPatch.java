package io.powermon.operator.kube.write;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.net.HttpURLConnection;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Writes the whole status of a monitor or a budget. */
public final class StatusPatch {
    private StatusPatch() {}

    /**
     * Every version applies under the same field manager, so after a rollback the older operator removes what it does not
     * set. An older CRD refuses an apply with new fields, and an apply leaves another manager's fields in. In both cases
     * the status is replaced instead.
     */
    static <S> void apply(KubernetesClient client, CustomResource<?, S> resource, S status) {
        var context = new PatchContext.Builder()
                .withPatchType(PatchType.SERVER_SIDE_APPLY)
                .withFieldManager(resource.getKind().toLowerCase(Locale.ROOT))
                .withForce(true)
                .build();
        var metadata = Map.of(
                "name",
                resource.getMetadata().getName(),
                "uid",
                resource.getMetadata().getUid());
        String object = client.getKubernetesSerialization()
                .asJson(Map.of(
                        "apiVersion",
                        resource.getApiVersion(),
                        "kind",
                        resource.getKind(),
                        "metadata",
                        metadata,
                        "status",
                        status));
        try {
            if (status.equals(client.resource(resource)
                    .subresource("status")
                    .patch(context, object)
                    .getStatus())) {
                return;
            }
        } catch (KubernetesClientException e) {
            if (e.getCode() != HttpURLConnection.HTTP_INTERNAL_ERROR) {
                throw e;
            }
        }
        replace(client, resource, status);
    }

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
