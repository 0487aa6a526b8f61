package io.powermon.agent.host.handles;

import io.powermon.agent.host.linux.Host;
import io.powermon.energy.MonotonicClock;
import io.powermon.energy.Printable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.regex.Pattern;

/** Watches the driver's count of handles, and looks for their holder when they run short. It never opens the device. */
public final class IpmiPressure {
    private static final int DEFAULT_LIMIT = 30;
    private static final Duration SEARCH_BUDGET = Duration.ofSeconds(20);
    private static final long SHORTEST_PAUSE_NANOS = Duration.ofSeconds(10).toNanos();
    private static final long LONGEST_PAUSE_NANOS = Duration.ofMinutes(5).toNanos();
    private static final Pattern PID = Pattern.compile("\\d+");

    private final Host host;
    private final MonotonicClock clock;
    private final Executor searcher;
    private CompletableFuture<Optional<Holder>> search = CompletableFuture.completedFuture(Optional.empty());
    private Optional<Holder> holder = Optional.empty();
    private int usersAtSearch = -1;
    private long searchNanos;

    private record Holder(String command, String pid, int handles) {}

    /** A search of a busy host's {@code /proc} takes a while, so it runs on {@code searcher}. */
    public IpmiPressure(Host host, MonotonicClock clock, Executor searcher) {
        this.host = host;
        this.clock = clock;
        this.searcher = searcher;
    }

    /** Empty before Linux 5.19, which has neither the count nor the limit. */
    public Optional<IpmiUsers> observe(int ownHandles) {
        Optional<Long> count = host.optionalNumber(host.resolve("sys/class/ipmi/ipmi0/device/nr_users"));
        if (count.isEmpty()) {
            return Optional.empty();
        }
        int users = count.get().intValue();
        int limit = host.optionalNumber(host.resolve("sys/module/ipmi_msghandler/parameters/max_users"))
                .map(Long::intValue)
                .orElse(DEFAULT_LIMIT);
        if (users <= ownHandles || users * 3L < limit * 2L) {
            usersAtSearch = -1;
            holder = Optional.empty();
            return Optional.of(new IpmiUsers(users, limit, null));
        }
        long sinceSearch = clock.nanos() - searchNanos;
        boolean due = usersAtSearch < 0
                || sinceSearch >= (users == usersAtSearch ? LONGEST_PAUSE_NANOS : SHORTEST_PAUSE_NANOS);
        if (due && search.isDone()) {
            usersAtSearch = users;
            searchNanos = clock.nanos();
            search = CompletableFuture.supplyAsync(this::largestHolder, searcher);
        }
        if (search.isDone()) {
            holder = search.join();
        }
        return Optional.of(new IpmiUsers(users, limit, describe(users, limit)));
    }

    private String describe(int users, int limit) {
        return holder.map(found -> "%s (pid %s) holds %d of %d IPMI handles"
                        .formatted(found.command, found.pid, found.handles, limit))
                .orElse("%d of %d IPMI handles are open; %s"
                        .formatted(
                                users,
                                limit,
                                search.isDone() ? "no process was found to hold them" : "looking for their holder"));
    }

    private Optional<Holder> largestHolder() {
        long giveUp = clock.nanos() + SEARCH_BUDGET.toNanos();
        Holder largest = null;
        for (Path process : host.optionalList(host.resolve("proc"), PID)) {
            if (clock.nanos() - giveUp > 0) {
                break;
            }
            int handles = ipmiHandles(process);
            if (handles > (largest == null ? 0 : largest.handles)) {
                String command = host.optionalText(process.resolve("comm")).orElse("a process");
                largest = new Holder(Printable.of(command, 32), Host.name(process), handles);
            }
        }
        return Optional.ofNullable(largest);
    }

    private static int ipmiHandles(Path process) {
        try {
            return OpenHandles.count(process.resolve("fd"), List.of()).ipmi();
        } catch (IOException endedOrNotOurs) {
            return 0;
        }
    }
}
