package io.powermon.ledger.db;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nothing here connects. PostgresIT has the real servers. */
class PostgresUrlTest {
    private static PostgresSource sourceOf(String url) {
        return new PostgresSource(PostgresUrl.parse(url), "powermon", null, Duration.ofSeconds(10));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgres://a/db                                        | targetServerType | any
            postgresql://a/db?target_session_attrs=primary         | targetServerType | primary
            jdbc:postgresql://a,b/db?targetServerType=preferPrimary | targetServerType | primary
            postgresql:///db?host=a,b&port=5432,5433               | targetServerType | primary
            postgresql://[::1]:5433/db?connect_timeout=3           | connectTimeout   | 3
            postgresql://a/db?keepalives_idle=30&                  | connectTimeout   | 10
            postgresql://a/db?prepareThreshold=5                   | prepareThreshold | 5
            postgresql://a/db?options=-c%20search_path%3Dbills     | options          | -c search_path=bills
            postgresql://a/db?sslmode=require                      | sslmode          | require
            postgresql://a/db?sslmode=require&sslrootcert=ca       | sslmode          | verify-ca
            jdbc:postgresql://a/db?sslmode=require&sslrootcert=ca  | sslmode          | require
            postgresql://a/db?sslrootcert=system                   | sslmode          | verify-full
            """)
    void theDriverGetsWhatTheUrlMeans(String url, String property, String value) throws SQLException {
        assertThat(sourceOf(url).getProperty(property)).isEqualTo(value);
    }

    @Test
    void theUrlsCredentialsCountOnlyWhereNoneAreGiven() {
        PostgresSource source = sourceOf("postgresql://a/db?user=other&password=hunter2");

        assertThat(source.getUser()).isEqualTo("powermon");
        assertThat(source.getPassword()).isEqualTo("hunter2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgresql://me:hunter2@a/db                          | must look like
            postgresql://a?password=hunter2                       | must look like
            postgresql://a:port/db?password=hunter2               | must look like
            postgresql:///db?host=a,b                             | a port for each host
            postgresql://a/db?password=%hunter2                   | write it as %25
            postgresql://a/db?sslMode=verify-full                 | 'sslMode' in the ledger's URL is not supported
            postgresql://a/db?sslcrl=revoked.pem                  | 'sslcrl' in the ledger's URL is not supported
            postgresql://a,b/db?target_session_attrs=standby      | needs the primary
            postgresql://a,b/db?targetServerType=preferSecondary  | needs the primary
            postgresql://a/db?sslrootcert=system&sslmode=require  | needs sslmode=verify-full
            """, quoteCharacter = '"')
    void aUrlThatCannotBeFollowedIsRefusedWithoutItsPassword(String url, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> sourceOf(url))
                .withMessageContaining(message)
                .withMessageNotContaining("hunter2")
                .withNoCause();
    }
}
