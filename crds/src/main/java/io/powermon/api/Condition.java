package io.powermon.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;

/** The standard {@code metav1.Condition}, with descriptions for the schema. */
public record Condition(
        @JsonPropertyDescription("What the condition is about.") @Required
        String type,

        @JsonPropertyDescription("True, False or Unknown.") @Required
        String status,

        @JsonPropertyDescription("The cause, as one CamelCase word.")
        String reason,

        @JsonPropertyDescription("The cause and its remedy, for people.")
        String message,

        @JsonPropertyDescription("The generation of the spec that this was judged against.")
        long observedGeneration,

        @JsonPropertyDescription("When the status last changed.")
        String lastTransitionTime) {}
