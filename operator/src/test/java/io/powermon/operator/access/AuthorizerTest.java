package io.powermon.operator.access;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.operator.scheduling.FakeClock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AuthorizerTest implements Reviews {
    private final FakeClock clock = new FakeClock();
    private final Authorizer authorizer = new Authorizer(this, clock, Runnable::run);
    private final Map<String, String> users = new HashMap<>(Map.of("a-token", "a", "b-token", "b"));
    private boolean granted = true;
    private boolean away;
    private int reviews;

    @Override
    public Optional<Caller> callerOf(String token) {
        review();
        return Optional.ofNullable(users.get(token)).map(AuthorizerTest::caller);
    }

    @Override
    public boolean allows(Caller caller, Permission permission) {
        review();
        return granted;
    }

    private void review() {
        reviews++;
        if (away) {
            throw new IllegalStateException("no answer");
        }
    }

    private static Caller caller(String name) {
        return new Caller(name, "", List.of(), Map.of());
    }

    private static int statusOf(Supplier<CompletableFuture<?>> question) {
        try {
            return Boolean.FALSE.equals(question.get().join()) ? 403 : 200;
        } catch (HttpRefusal refusal) {
            return refusal.status();
        } catch (CompletionException wrapper) {
            return ((HttpRefusal) wrapper.getCause()).status();
        }
    }

    private int login(String token, String address) {
        return statusOf(() -> authorizer.authenticate(token, address));
    }

    private int open(String user, String namespace) {
        return statusOf(() -> authorizer.allows(caller(user), Permission.reportsOf(namespace)));
    }

    @Test
    void anAnswerIsKeptForTenSeconds() {
        assertThat(List.of(login("a-token", "proxy"), open("a", "lab"))).containsOnly(200);
        users.clear();
        granted = false;

        clock.advanceSeconds(9);
        assertThat(List.of(login("a-token", "proxy"), open("a", "lab"))).containsOnly(200);
        assertThat(reviews).isEqualTo(2);
        clock.advanceSeconds(2);
        assertThat(List.of(login("a-token", "proxy"), open("a", "lab"))).containsExactly(401, 403);
    }

    @Test
    void withoutTheApiServerNoOldAnswerStandsInAndNoFailureIsKept() {
        login("a-token", "proxy");
        open("a", "lab");
        clock.advanceSeconds(11);

        away = true;
        assertThat(List.of(login("a-token", "proxy"), open("a", "lab"))).containsOnly(503);
        away = false;
        assertThat(List.of(login("a-token", "proxy"), open("a", "lab"))).containsOnly(200);
    }

    @Test
    void madeUpTokensCauseFewReviewsAndLockOutNoKnownCaller() {
        login("a-token", "proxy");
        clock.advanceSeconds(60);

        IntStream.range(0, 1000).forEach(i -> login("made-up-" + i, "proxy"));
        assertThat(reviews).isEqualTo(1 + 20);
        assertThat(login("a-token", "proxy")).isEqualTo(200);
        assertThat(login("b-token", "elsewhere")).isEqualTo(200);

        IntStream.range(0, 1000).forEach(i -> login("made-up-again-" + i, "address-" + i));
        assertThat(reviews)
                .as("the first, the known caller's second, and the burst of all addresses")
                .isEqualTo(2 + 100);
    }

    @Test
    void oneCallersRequestsAndNamespacesAreLimitedAndNoOthers() {
        assertThat(IntStream.range(0, 150).filter(i -> login("a-token", "proxy") == 429))
                .hasSize(50);
        assertThat(IntStream.range(0, 150).filter(i -> open("a", "guess-" + i) == 429))
                .hasSize(130);

        assertThat(List.of(login("b-token", "proxy"), open("b", "lab"))).containsOnly(200);
        clock.advanceSeconds(1);
        assertThat(login("a-token", "proxy")).isEqualTo(200);
    }
}
