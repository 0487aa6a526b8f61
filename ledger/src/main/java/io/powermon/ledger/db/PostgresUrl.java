package io.powermon.ledger.db;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.powermon.energy.Printable;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.PGProperty;
import org.postgresql.ssl.DefaultJavaSSLFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A URL as libpq or the JDBC driver takes it, in the driver's terms. The driver would drop the parameters that it does not
 * know. No message quotes the URL, which may hold a password.
 *
 * @param address the hosts and the database, as a JDBC URL
 */
record PostgresUrl(String address, Map<PGProperty, String> properties) {
    static final String MALFORMED = "the ledger's URL must look like postgresql://HOST:PORT/DATABASE";

    private static final Logger LOG = LoggerFactory.getLogger(PostgresUrl.class);
    private static final Pattern URL =
            Pattern.compile("(?<jdbc>jdbc:)?postgres(?:ql)?:(?<address>//[^/?@]*/[^/?]*)(?:\\?(?<query>.*))?");

    private static final Map<String, PGProperty> BY_LIBPQ_NAME = Map.ofEntries(
            Map.entry("application_name", PGProperty.APPLICATION_NAME),
            Map.entry("channel_binding", PGProperty.CHANNEL_BINDING),
            Map.entry("connect_timeout", PGProperty.CONNECT_TIMEOUT),
            Map.entry("dbname", PGProperty.PG_DBNAME),
            Map.entry("gssencmode", PGProperty.GSS_ENC_MODE),
            Map.entry("host", PGProperty.PG_HOST),
            Map.entry("krbsrvname", PGProperty.KERBEROS_SERVER_NAME),
            Map.entry("port", PGProperty.PG_PORT),
            Map.entry("sslnegotiation", PGProperty.SSL_NEGOTIATION),
            Map.entry("target_session_attrs", PGProperty.TARGET_SERVER_TYPE));

    /** They change neither which server is used nor how safely. The pool sets {@code loginTimeout}. */
    private static final Set<String> IGNORED = Set.of(
            "client_encoding",
            "fallback_application_name",
            "keepalives",
            "keepalives_count",
            "keepalives_idle",
            "keepalives_interval",
            "load_balance_hosts",
            "loginTimeout",
            "sslcompression",
            "tcp_user_timeout");

    static PostgresUrl parse(String text) {
        Matcher url = URL.matcher(text);
        if (!url.matches()) {
            throw new IllegalArgumentException(MALFORMED);
        }
        Map<PGProperty, String> properties = new HashMap<>();
        for (String parameter : requireNonNullElse(url.group("query"), "").split("&", -1)) {
            String[] parts = parameter.split("=", 2);
            if (IGNORED.contains(parts[0])) {
                LOG.warn("the parameter {} in the ledger's URL has no effect", parts[0]);
            } else if (!parameter.isEmpty()) {
                properties.put(propertyNamed(parts[0]), parts.length == 2 ? decoded(parts[1]) : "");
            }
        }
        properties.computeIfPresent(PGProperty.TARGET_SERVER_TYPE, (key, value) -> serverType(value));
        if (url.group("jdbc") == null) {
            checkCertificateAsLibpqDoes(properties);
        }
        return new PostgresUrl("jdbc:postgresql:" + url.group("address"), properties);
    }

    private static PGProperty propertyNamed(String name) {
        PGProperty property = BY_LIBPQ_NAME.containsKey(name) ? BY_LIBPQ_NAME.get(name) : PGProperty.forName(name);
        // The driver reads a service's file only while it parses a URL.
        if (property == null || property == PGProperty.SERVICE) {
            throw new IllegalArgumentException(
                    "the parameter '%s' in the ledger's URL is not supported; correct or remove it"
                            .formatted(Printable.of(name, 40)));
        }
        return property;
    }

    private static String decoded(String value) {
        try {
            return URLDecoder.decode(value, UTF_8);
        } catch (IllegalArgumentException mayQuoteAPassword) {
            throw new IllegalArgumentException("the ledger's URL has a % that is no escape; write it as %25");
        }
    }

    private static String serverType(String wanted) {
        return switch (wanted) {
            case "primary", "read-write", "master" -> "primary";
            case "any", "preferPrimary" -> "any";
            default ->
                throw new IllegalArgumentException(
                        "the ledger needs the primary, and its URL asks for '%s'; use target_session_attrs=read-write"
                                .formatted(Printable.of(wanted, 40)));
        };
    }

    /** The driver takes {@code system} for a file, and with {@code require} it ignores the CA. */
    private static void checkCertificateAsLibpqDoes(Map<PGProperty, String> properties) {
        if (properties.remove(PGProperty.SSL_ROOT_CERT, "system")) {
            properties.put(PGProperty.SSL_FACTORY, DefaultJavaSSLFactory.class.getName());
            if (!properties
                    .computeIfAbsent(PGProperty.SSL_MODE, key -> "verify-full")
                    .equals("verify-full")) {
                throw new IllegalArgumentException("sslrootcert=system in the ledger's URL needs sslmode=verify-full");
            }
        } else if (properties.containsKey(PGProperty.SSL_ROOT_CERT)) {
            properties.replace(PGProperty.SSL_MODE, "require", "verify-ca");
        }
    }
}
