package dev.berth.web.console;

import dev.berth.web.api.ApiRig;
import io.quarkus.test.junit.QuarkusTest;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How long the map of 5,000 nodes takes, from an action to the frame that shows its result. */
@QuarkusTest
class ConsoleMeasurement {
  private static final int ROUNDS = 9;
  private static final String TIMED =
      """
      (async () => {
        const frame = () => new Promise(requestAnimationFrame);
        const began = performance.now();
        %s;
        while (!document.querySelector(%s)) await frame();
        await frame();
        await frame();
        return performance.now() - began;
      })()
      """;

  @Test
  void timesTheMap(@TempDir Path profile) throws Exception {
    try (ApiRig console = new ApiRig(ApiRig.sourceOf(LargeCluster.start()));
        Chromium chromium = Chromium.start(profile);
        Tab tab = chromium.open(console.url())) {
      tab.visit("").has(5000, ".node");
      report(
          tab,
          "open the map",
          () -> tab.press("5").has(0, ".node"),
          "location.hash = '/map'",
          ".node");
      report(
          tab,
          "open a node",
          () -> tab.press("Escape").has(0, "aside"),
          "document.querySelector('.node').click()",
          "aside");
      report(
          tab,
          "move down",
          () -> tab.press("Home"),
          "document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowDown', bubbles: true}))",
          ".node:focus:not([aria-current])");
    }
  }

  private static void report(Tab tab, String what, Runnable prepare, String action, String result) {
    int[] millis =
        IntStream.range(0, ROUNDS)
            .map(
                round -> {
                  prepare.run();
                  return tab.evaluate(TIMED.formatted(action, DevTools.quoted(result))).asInt();
                })
            .sorted()
            .toArray();
    System.out.printf(
        "%s: median %d ms, worst %d ms%n", what, millis[ROUNDS / 2], millis[ROUNDS - 1]);
  }
}
