package dev.berth.web.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.awaitility.core.ThrowingRunnable;

/** The console in a browser tab, used by real key and mouse events. */
public final class Tab implements AutoCloseable {
  private static final Map<String, Integer> KEY_CODES =
      Map.of("Enter", 13, "Tab", 9, "Escape", 27, "ArrowDown", 40, "ArrowRight", 39, "End", 35);

  private final URI origin;
  private final List<String> problems = new CopyOnWriteArrayList<>();
  private final DevTools tools;

  Tab(URI socket, URI origin) {
    this.origin = origin;
    tools = new DevTools(socket, this::notice);
    for (String domain : List.of("Page", "Runtime", "Log", "Network")) {
      tools.call(domain + ".enable", Map.of());
    }
    tools.call("Emulation.setFocusEmulationEnabled", Map.of("enabled", true));
    resize(1440, 900);
  }

  private void notice(String event, JsonNode detail) {
    boolean problem =
        switch (event) {
          case "Runtime.exceptionThrown",
              "Runtime.consoleAPICalled",
              "Page.javascriptDialogOpening" ->
              true;
          case "Log.entryAdded" -> detail.at("/entry/level").asText().matches("warning|error");
          case "Network.requestWillBeSent" ->
              !detail.at("/request/url").asText().startsWith(origin + "/");
          default -> false;
        };
    if (problem) {
      problems.add(event + " " + detail);
    }
  }

  /** Script errors, breaches of the content policy, failed requests and any to another origin. */
  List<String> problems() {
    return problems;
  }

  public Tab visit(String fragment) {
    tools.call("Page.navigate", Map.of("url", origin + "/" + fragment));
    return this;
  }

  Tab reload() {
    evaluate("document.body.id = 'before'; location.reload()");
    return has(1, "body:not(#before) h1");
  }

  Tab resize(int width, int height) {
    tools.call(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    return this;
  }

  Tab prefer(String colorScheme) {
    Map<String, String> feature = Map.of("name", "prefers-color-scheme", "value", colorScheme);
    tools.call("Emulation.setEmulatedMedia", Map.of("features", List.of(feature)));
    return this;
  }

  public Tab press(String... keys) {
    for (String key : keys) {
      String text = key.equals("Enter") ? "\r" : key.length() == 1 ? key : "";
      int code = KEY_CODES.getOrDefault(key, 0);
      for (String type : List.of("keyDown", "keyUp")) {
        tools.call(
            "Input.dispatchKeyEvent",
            Map.of("type", type, "key", key, "text", text, "windowsVirtualKeyCode", code));
      }
    }
    return this;
  }

  public Tab type(String text) {
    tools.call("Input.insertText", Map.of("text", text));
    return this;
  }

  Tab click(String selector) {
    eventually(() -> assertThat(count(selector)).as(selector).isPositive());
    evaluate(first(selector) + ".scrollIntoView({block: 'nearest'})");
    JsonNode box = evaluate(first(selector) + ".getClientRects()[0].toJSON()");
    double x = box.path("x").asDouble() + box.path("width").asDouble() / 2;
    double y = box.path("y").asDouble() + box.path("height").asDouble() / 2;
    for (String type : List.of("mousePressed", "mouseReleased")) {
      tools.call(
          "Input.dispatchMouseEvent",
          Map.of("type", type, "x", x, "y", y, "button", "left", "clickCount", 1));
    }
    return this;
  }

  /** Waits until the first element that matches shows all of the texts. */
  public Tab shows(String selector, String... texts) {
    return eventually(() -> assertThat(text(selector)).as(selector).contains(texts));
  }

  public Tab has(int count, String selector) {
    return eventually(() -> assertThat(count(selector)).as(selector).isEqualTo(count));
  }

  public String text(String selector) {
    return evaluate(first(selector) + "?.innerText ?? ''").asText();
  }

  List<String> texts(String selector) {
    String all = "[...document.querySelectorAll(%s)].map((each) => each.innerText)";
    return evaluate(all.formatted(DevTools.quoted(selector)))
        .valueStream()
        .map(JsonNode::asText)
        .toList();
  }

  /** What is cut off, broken or too faint on the page, in either theme. */
  List<String> faults() throws IOException {
    List<String> faults = new ArrayList<>();
    try (InputStream file = Tab.class.getResourceAsStream("/console/faults.js")) {
      String script = new String(requireNonNull(file).readAllBytes(), UTF_8);
      for (String scheme : List.of("dark", "light")) {
        prefer(scheme)
            .evaluate(script)
            .forEach(fault -> faults.add(scheme + ": " + fault.asText()));
      }
    }
    return faults;
  }

  String style(String selector, String property) {
    return evaluate("getComputedStyle(%s).%s".formatted(first(selector), property)).asText();
  }

  int count(String selector) {
    return evaluate("document.querySelectorAll(" + DevTools.quoted(selector) + ").length").asInt();
  }

  JsonNode evaluate(String script) {
    JsonNode reply =
        tools.call(
            "Runtime.evaluate",
            Map.of("expression", script, "returnByValue", true, "awaitPromise", true));
    assertThat(reply.get("exceptionDetails")).as(script).isNull();
    return reply.at("/result/value");
  }

  /** Saves the page, light and dark, if {@code berth.screenshots} names a directory. */
  Tab photograph(String name) throws IOException {
    String directory = System.getProperty("berth.screenshots");
    if (directory != null) {
      for (String scheme : List.of("dark", "light")) {
        prefer(scheme);
        String image = tools.call("Page.captureScreenshot", Map.of()).path("data").asText();
        Files.write(
            Path.of(directory, name + "-" + scheme + ".png"), Base64.getDecoder().decode(image));
      }
    }
    return this;
  }

  private Tab eventually(ThrowingRunnable assertion) {
    await()
        .atMost(Duration.ofSeconds(60))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .untilAsserted(assertion);
    return this;
  }

  private static String first(String selector) {
    return "document.querySelector(" + DevTools.quoted(selector) + ")";
  }

  @Override
  public void close() {
    tools.call("Page.navigate", Map.of("url", "about:blank"));
    tools.close();
  }
}
