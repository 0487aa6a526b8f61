package io.powermon.api;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Reads resources written by other versions. Unknown fields are skipped and unknown enum values read as missing. A
 * spec or status that still will not parse is dropped and noted, because one exception would stop a whole informer.
 * Only an EnergyRecord's spec is read whole or not at all, because what is skipped of it would be lost.
 */
public final class TolerantReading {
    private TolerantReading() {}

    public static ObjectMapper configure(ObjectMapper mapper) {
        var module = new SimpleModule("powermon-tolerant-reading");
        module.setDeserializerModifier(new BeanDeserializerModifier() {
            @Override
            public JsonDeserializer<?> modifyDeserializer(
                    DeserializationConfig config, BeanDescription type, JsonDeserializer<?> strict) {
                return PowermonResource.class.isAssignableFrom(type.getBeanClass()) ? new Salvage(strict) : strict;
            }
        });
        module.addDeserializer(EnergyRecordSpec.class, new WholeRecord());
        return ApiJson.lenient(mapper).registerModule(module);
    }

    /** For a Kubernetes client. */
    public static KubernetesSerialization serialization() {
        var serialization = new KubernetesSerialization(configure(new ObjectMapper()), false);
        // An expired watch ends with a Status. An informer that cannot read it repeats that watch for ever.
        serialization.registerKubernetesResource(Status.class);
        return serialization;
    }

    private static final class WholeRecord extends JsonDeserializer<EnergyRecordSpec> {
        private static final ObjectMapper STRICT = new ObjectMapper();

        @Override
        public EnergyRecordSpec deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            ObjectNode tree = (ObjectNode) context.readTree(parser);
            long version = tree.path("formatVersion").asLong();
            if (version > EnergyRecordSpec.FORMAT_VERSION) {
                throw JsonMappingException.from(
                        parser,
                        "it has format version %d, and the newest known here is %d"
                                .formatted(version, EnergyRecordSpec.FORMAT_VERSION));
            }
            if (version < EnergyRecordSpec.FORMAT_VERSION) {
                EarlierRecords.convert(tree);
            }
            EnergyRecordSpec spec = STRICT.treeToValue(tree, EnergyRecordSpec.class);
            if (spec.periods().stream().anyMatch(period -> period.sequenceNumber() == 0)) {
                throw JsonMappingException.from(parser, "a period has no number, as when an outdated CRD prunes it");
            }
            return spec;
        }
    }

    private static final class Salvage extends DelegatingDeserializer {
        Salvage(JsonDeserializer<?> strict) {
            super(strict);
        }

        @Override
        protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> strict) {
            return new Salvage(strict);
        }

        @Override
        public Object deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            ObjectNode tree = (ObjectNode) context.readTree(parser);
            try {
                return readStrictly(tree, parser, context);
            } catch (JsonProcessingException e) {
                String specProblem = dropIfUnreadable(tree, "spec", parser, context);
                String statusProblem = dropIfUnreadable(tree, "status", parser, context);
                PowermonResource<?, ?> rest = readStrictly(tree, parser, context);
                rest.markUnreadable(specProblem, statusProblem);
                return rest;
            }
        }

        private @Nullable String dropIfUnreadable(
                ObjectNode tree, String part, JsonParser parser, DeserializationContext context) throws IOException {
            try {
                readStrictly(tree.deepCopy().retain(part), parser, context);
                return null;
            } catch (JsonProcessingException e) {
                tree.remove(part);
                return e.getOriginalMessage();
            }
        }

        private PowermonResource<?, ?> readStrictly(ObjectNode tree, JsonParser parser, DeserializationContext context)
                throws IOException {
            try (JsonParser tokens = tree.traverse(parser.getCodec())) {
                tokens.nextToken();
                return (PowermonResource<?, ?>) getDelegatee().deserialize(tokens, context);
            }
        }
    }
}
