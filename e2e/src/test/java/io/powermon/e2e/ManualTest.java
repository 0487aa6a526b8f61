package io.powermon.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.e2e.rig.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ManualTest {
    private static final Pattern LOCAL_LINK = Pattern.compile("]\\((?!http)([^)#]*)#?([^)]*)\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)");

    @Test
    void everyLinkLeadsToAFileAndItsHeading() throws IOException {
        List<String> broken = new ArrayList<>();
        List<Path> pages = pages();
        for (Path page : pages) {
            for (MatchResult link :
                    LOCAL_LINK.matcher(Files.readString(page)).results().toList()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                if (!Files.exists(target)
                        || !(link.group(2).isEmpty() || anchorsOf(target).contains(link.group(2)))) {
                    broken.add(Project.ROOT.relativize(page) + ": " + link.group());
                }
            }
        }

        assertThat(pages).contains(Project.ROOT.resolve("README.md"), Project.ROOT.resolve("docs/overload.md"));
        assertThat(broken).isEmpty();
    }

    private static List<Path> pages() throws IOException {
        try (Stream<Path> top = Files.list(Project.ROOT);
                Stream<Path> manual = Files.walk(Project.ROOT.resolve("docs"))) {
            return Stream.concat(top, manual)
                    .filter(file -> file.toString().endsWith(".md"))
                    .toList();
        }
    }

    /** As GitHub makes them. */
    private static List<String> anchorsOf(Path page) throws IOException {
        return HEADING.matcher(Files.readString(page))
                .results()
                .map(heading -> heading.group(1)
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }
}
