package io.powermon.e2e.rig;

import static io.powermon.e2e.rig.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.deque.html.axecore.playwright.AxeBuilder;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.PlaywrightException;
import com.microsoft.playwright.options.ColorScheme;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;

/** Debian's Chromium, in which any error, and any request to another address, fails the test. */
public final class Browser implements AutoCloseable {
    /** {@code AxeBuilder.analyze} would open a second tab, and copy out the details of every check that passed. */
    private static final String SERIOUS_VIOLATIONS = """
            async () => (await axe.run({resultTypes: ["violations"]})).violations
              .filter(rule => ["serious", "critical"].includes(rule.impact))
              .map(rule => `${rule.id}: ${rule.nodes[0].html} ${rule.nodes[0].failureSummary}`)""";

    // Its driver cannot start while a process that another test has just forked still has the new file open.
    private final Playwright playwright = retried(() ->
            Playwright.create(new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1"))));

    private final List<String> faults = new ArrayList<>();
    public final Page tab;

    public Browser(String origin) {
        this(origin, false);
    }

    public Browser(String origin, boolean touch) {
        tab = playwright
                .chromium()
                .launch(new BrowserType.LaunchOptions()
                        .setExecutablePath(Path.of(Shell.plain()
                                .run("sh", "-c", "command -v chromium")
                                .strip()))
                        .setArgs(List.of(
                                "--disable-gpu",
                                "--disable-quic",
                                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")))
                .newPage(new com.microsoft.playwright.Browser.NewPageOptions().setHasTouch(touch));
        tab.setViewportSize(1280, 800);
        tab.setDefaultTimeout(180_000);
        tab.onPageError(faults::add);
        tab.onDialog(dialog -> faults.add("a dialog: " + dialog.message()));
        tab.onConsoleMessage(message -> {
            if (message.text().contains("Content Security Policy")) {
                faults.add(message.text());
            }
        });
        tab.onRequest(request -> {
            if (!request.url().startsWith(origin) && !request.url().matches("(data|blob):.*")) {
                faults.add("a request to " + request.url());
            }
        });
    }

    public String text(String selector) {
        return tab.locator(selector).first().innerText();
    }

    public void awaitText(String selector, String... parts) {
        eventually(() -> assertThat(text(selector)).contains(parts));
    }

    /** Presses Tab until the focus is on that element, which shows that a keyboard reaches it. */
    public void tabTo(String selector) {
        tab.locator(selector).first().waitFor();
        for (int presses = 0; presses < 400; presses++) {
            tab.keyboard().press("Tab");
            if (tab.locator(selector + ":focus").count() > 0) {
                return;
            }
        }
        throw new AssertionError("Tab does not reach " + selector);
    }

    private static <T> T retried(Callable<T> step) {
        return await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .atMost(Duration.ofMinutes(4))
                .ignoreExceptionsInstanceOf(PlaywrightException.class)
                .until(step, Objects::nonNull);
    }

    /** Light, dark and at a phone's width, into {@code e2e/target/screenshots}. None may scroll sideways, or have a serious fault of accessibility. */
    public void photograph(String name) {
        tab.evaluate(AxeBuilder.getAxeScript());
        for (String look : List.of("phone", "dark", "light")) {
            tab.setViewportSize(look.equals("phone") ? 360 : 1280, 800);
            tab.emulateMedia(new Page.EmulateMediaOptions()
                    .setColorScheme(look.equals("dark") ? ColorScheme.DARK : ColorScheme.LIGHT));
            // On a busy machine, Chromium can fail to draw the frame that a screenshot waits for.
            retried(() -> tab.screenshot(new Page.ScreenshotOptions()
                    .setTimeout(60_000)
                    .setFullPage(true)
                    .setPath(Project.ROOT.resolve("e2e/target/screenshots/" + name + "-" + look + ".png"))));
            assertThat(tab.evaluate("document.documentElement.scrollWidth <= innerWidth"))
                    .as(look)
                    .isEqualTo(true);
            assertThat((List<?>) tab.evaluate(SERIOUS_VIOLATIONS))
                    .as("%s, %s", name, look)
                    .isEmpty();
        }
    }

    @Override
    public void close() {
        playwright.close();
        assertThat(faults).isEmpty();
    }
}
