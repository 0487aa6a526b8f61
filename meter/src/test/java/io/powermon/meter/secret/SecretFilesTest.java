package io.powermon.meter.secret;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class SecretFilesTest {
    @Test
    void theChartMountsTheKeysThatAreRead() throws IOException {
        String template = Files.readString(Path.of("../charts/powermon/templates/meter.yaml"));
        String list = template.replaceFirst("(?s).*\\$secretKeys := list(.*?)}}.*", "$1");

        assertThat(Pattern.compile("\"(.+?)\"").matcher(list).results().map(key -> key.group(1)))
                .containsExactlyElementsOf(SecretFiles.KEYS);
    }
}
