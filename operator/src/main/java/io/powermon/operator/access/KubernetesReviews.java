package io.powermon.operator.access;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.authentication.TokenReviewBuilder;
import io.fabric8.kubernetes.api.model.authentication.TokenReviewStatus;
import io.fabric8.kubernetes.api.model.authentication.UserInfo;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReviewBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.powermon.api.Api;
import jakarta.inject.Singleton;
import java.util.Optional;

/** Asks by TokenReview and SubjectAccessReview. */
@Singleton
class KubernetesReviews implements Reviews {
    private final KubernetesClient client;

    KubernetesReviews(KubernetesClient client) {
        this.client = client;
    }

    @Override
    public Optional<Caller> callerOf(String token) {
        TokenReviewStatus status = client.tokenReviews()
                .create(new TokenReviewBuilder()
                        .withNewSpec()
                        .withToken(token)
                        .endSpec()
                        .build())
                .getStatus();
        if (!Boolean.TRUE.equals(status.getAuthenticated())) {
            return Optional.empty();
        }
        UserInfo user = status.getUser();
        return Optional.of(new Caller(
                user.getUsername(), requireNonNullElse(user.getUid(), ""), user.getGroups(), user.getExtra()));
    }

    @Override
    public boolean allows(Caller caller, Permission permission) {
        return Boolean.TRUE.equals(client.authorization()
                .v1()
                .subjectAccessReview()
                .create(new SubjectAccessReviewBuilder()
                        .withNewSpec()
                        .withUser(caller.name())
                        .withUid(caller.uid())
                        .withGroups(caller.groups())
                        .withExtra(caller.extra())
                        .withNewResourceAttributes()
                        .withVerb(permission.verb())
                        .withGroup(Api.GROUP)
                        .withResource(permission.resource())
                        .withNamespace(permission.namespace())
                        .withName(permission.name())
                        .endResourceAttributes()
                        .endSpec()
                        .build())
                .getStatus()
                .getAllowed());
    }
}
