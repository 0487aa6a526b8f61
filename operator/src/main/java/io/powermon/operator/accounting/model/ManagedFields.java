package io.powermon.operator.accounting.model;

import io.fabric8.kubernetes.api.model.ManagedFieldsEntry;
import java.util.Map;

/** Reads the API server's record of who wrote which field. */
public final class ManagedFields {
    private ManagedFields() {}

    /** Whether the entry's manager wrote the field at this path, or one below it. */
    public static boolean owns(ManagedFieldsEntry entry, String... path) {
        Object fields = entry.getFieldsV1() == null ? null : entry.getFieldsV1().getAdditionalProperties();
        for (String name : path) {
            fields = fields instanceof Map<?, ?> children ? children.get("f:" + name) : null;
        }
        return fields != null;
    }
}
