package io.powermon.operator.access;

import java.util.Optional;

/** Kubernetes' answers on tokens and permissions. Each call blocks, and throws if there is no answer. */
interface Reviews {
    /** Empty if the token is not valid. */
    Optional<Caller> callerOf(String token);

    boolean allows(Caller caller, Permission permission);
}
