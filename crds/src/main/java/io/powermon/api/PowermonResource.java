package io.powermon.api;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.fabric8.kubernetes.client.CustomResource;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A resource that may have been written by another version, and so may be only partly readable. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public abstract class PowermonResource<S, T> extends CustomResource<S, T> {
    private @Nullable String unreadableSpec;
    private @Nullable String unreadableStatus;

    /** Why the spec could not be read. It is then null, and must not be taken for an empty one. */
    @JsonIgnore
    public Optional<String> unreadableSpec() {
        return Optional.ofNullable(unreadableSpec);
    }

    /** Why the status could not be read. It is then null. */
    @JsonIgnore
    public Optional<String> unreadableStatus() {
        return Optional.ofNullable(unreadableStatus);
    }

    void markUnreadable(@Nullable String specProblem, @Nullable String statusProblem) {
        unreadableSpec = specProblem;
        unreadableStatus = statusProblem;
    }
}
