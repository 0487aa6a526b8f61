package io.powermon.api;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;

/** JSON settings for the API's records. Unlike {@link TolerantReading}, they need no Kubernetes client. */
public final class ApiJson {
    private ApiJson() {}

    /** Skips unknown fields, and reads unknown enum values as missing. */
    public static ObjectMapper lenient(ObjectMapper mapper) {
        return mapper.disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .enable(DeserializationFeature.READ_UNKNOWN_ENUM_VALUES_AS_NULL);
    }
}
