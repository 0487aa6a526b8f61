package io.powermon.ledger.db;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;

/** Connects to the URL's one host, or to the primary among several. */
final class PostgresSource extends PGSimpleDataSource {
    private static final long serialVersionUID = 1;

    /** The URL's parameters replace these settings, but not the user and the password. */
    PostgresSource(PostgresUrl url, @Nullable String user, @Nullable String password, Duration connectTimeout) {
        setApplicationName("powermon");
        setConnectTimeout((int) connectTimeout.toSeconds());
        setSocketTimeout(300);
        setTcpKeepAlive(true);
        setPrepareThreshold(0); // a named statement would stay in a pooled session
        setHostRecheckSeconds(0); // or a standby that was just promoted is passed over
        try {
            setUrl(url.address());
        } catch (IllegalArgumentException quotesTheUrl) {
            throw new IllegalArgumentException(PostgresUrl.MALFORMED);
        }
        url.properties().forEach(this::setProperty);
        if (user != null) {
            setUser(user);
        }
        if (password != null) {
            setPassword(password);
        }

        int hosts = getServerNames().length;
        int[] ports = getPortNumbers();
        if (ports == null || IntStream.of(ports).anyMatch(port -> port <= 0) || ports.length != hosts) {
            throw new IllegalArgumentException(PostgresUrl.MALFORMED + ", with a port for each host");
        }
        if (hosts > 1) {
            setTargetServerType("primary");
        }
    }

    boolean needsPrimary() {
        return "primary".equals(getTargetServerType());
    }

    /** A host that does not answer uses up the time for all of them, so after a failure the next one goes first. */
    @Override
    public synchronized Connection getConnection(@Nullable String user, @Nullable String password) throws SQLException {
        try {
            return super.getConnection(user, password);
        } catch (SQLException e) {
            String[] hosts = getServerNames();
            int[] ports = requireNonNull(getPortNumbers());
            int[] order = IntStream.rangeClosed(1, hosts.length)
                    .map(i -> i % hosts.length)
                    .toArray();
            setServerNames(IntStream.of(order).mapToObj(i -> hosts[i]).toArray(String[]::new));
            setPortNumbers(IntStream.of(order).map(i -> ports[i]).toArray());
            throw e;
        }
    }
}
