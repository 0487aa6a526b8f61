package io.powermon.operator.access;

import com.github.benmanes.caffeine.cache.AsyncCache;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.powermon.operator.scheduling.OperatorClock;
import io.quarkus.runtime.util.HashUtil;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds a token's caller and what it may see. It keeps Kubernetes' answers briefly, and limits how often each caller
 * can cause a new question. Each method throws a {@link HttpRefusal}, or gives a future that fails with one.
 */
@Singleton
public class Authorizer {
    private static final Logger LOG = LoggerFactory.getLogger(Authorizer.class);
    private static final Duration ANSWERS_KEPT = Duration.ofSeconds(10);
    private static final Duration OWNERS_KEPT = Duration.ofHours(1);
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final int MOST_ANSWERS = 2000;

    private final Reviews reviews;
    private final Executor threads;
    private final RateLimit requests;
    private final RateLimit reviewsOfCaller;
    private final RateLimit newTokensOfAddress;
    private final RateLimit newTokens;

    /** By the token's hash, as is {@link #owners}. */
    private final AsyncCache<String, Optional<Caller>> callers;

    /** Who a token was last found to be. Its next review counts against that caller, so strangers cannot lock it out. */
    private final Cache<String, String> owners;

    private final AsyncCache<Question, Boolean> permissions;

    private record Question(Caller caller, Permission permission) {}

    @Inject
    Authorizer(Reviews reviews, OperatorClock clock) {
        this(reviews, clock, new ThreadPoolExecutor(0, 64, 1, TimeUnit.MINUTES, new SynchronousQueue<>()));
    }

    Authorizer(Reviews reviews, OperatorClock clock, Executor threads) {
        this.reviews = reviews;
        this.threads = threads;
        requests = new RateLimit(10, 100, "requests from one caller", clock);
        reviewsOfCaller = new RateLimit(2, 20, "checks of one caller's tokens and namespaces", clock);
        newTokensOfAddress = new RateLimit(5, 20, "new tokens from one address", clock);
        newTokens = new RateLimit(20, 100, "new tokens", clock);
        callers = cache(ANSWERS_KEPT, clock).buildAsync();
        permissions = cache(ANSWERS_KEPT, clock).buildAsync();
        owners = cache(OWNERS_KEPT, clock).build();
    }

    private static Caffeine<Object, Object> cache(Duration kept, OperatorClock clock) {
        return Caffeine.newBuilder()
                .maximumSize(MOST_ANSWERS)
                .expireAfterWrite(kept)
                .ticker(clock::nanoTime);
    }

    /** {@code address} is the peer's. */
    public CompletableFuture<Caller> authenticate(String token, String address) {
        String hash = HashUtil.sha256(token);
        return callers.get(hash, (key, executor) -> reviewToken(token, hash, address))
                .thenApply(found -> {
                    if (found.isEmpty()) {
                        owners.invalidate(hash);
                        throw new HttpRefusal(401, "Kubernetes does not accept the token; it may have expired");
                    }
                    Caller caller = found.get();
                    owners.put(hash, caller.name());
                    requests.take(caller.name());
                    return caller;
                });
    }

    private CompletableFuture<Optional<Caller>> reviewToken(String token, String hash, String address) {
        String owner = owners.getIfPresent(hash);
        if (owner == null) {
            newTokensOfAddress.take(address);
            newTokens.take("");
        } else {
            reviewsOfCaller.take(owner);
        }
        return ask(() -> reviews.callerOf(token));
    }

    public CompletableFuture<Boolean> allows(Caller caller, Permission permission) {
        return permissions.get(new Question(caller, permission), (question, executor) -> {
            reviewsOfCaller.take(caller.name());
            return ask(() -> reviews.allows(caller, permission));
        });
    }

    /** The refusal for a failure is not kept, and no older answer stands in for it. */
    private <T> CompletableFuture<T> ask(Supplier<T> review) {
        return CompletableFuture.completedFuture(review)
                .thenApplyAsync(Supplier::get, threads)
                .orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                .exceptionally(failure -> {
                    LOG.debug("a review failed", failure);
                    throw new HttpRefusal(
                            503,
                            "access cannot be checked, because the API server does not answer the operator's reviews");
                });
    }
}
