package dev.berth.web.api;

import io.vertx.core.MultiMap;
import jakarta.ws.rs.QueryParam;
import java.lang.reflect.Method;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the parameters of a query. An empty one counts as absent. */
public final class Parameters {
  private Parameters() {}

  /** A misspelt filter must not pass for one that matches everything. */
  static void check(MultiMap given, Method route) {
    List<String> known =
        Stream.of(route.getParameters())
            .flatMap(
                parameter ->
                    parameter.getType() == Paging.class
                        ? Paging.NAMES.stream()
                        : Stream.ofNullable(parameter.getAnnotation(QueryParam.class))
                            .map(QueryParam::value))
            .toList();
    Set<String> seen = new HashSet<>();
    for (Map.Entry<String, String> parameter : given) {
      String name = parameter.getKey();
      if (!known.contains(name)) {
        throw new ApiError(
            400,
            "There is no parameter \"%s\". This route takes %s"
                .formatted(name, known.isEmpty() ? "none" : String.join(", ", known)));
      }
      if (!seen.add(name)) {
        throw new ApiError(400, name + " is given more than once");
      }
    }
  }

  /** Whether the filter is absent, or asks for this value. */
  public static <T> boolean accepts(@Nullable T wanted, @Nullable T value) {
    return wanted == null || wanted.equals(value);
  }

  public static <T> @Nullable T choice(
      String name, @Nullable String text, T[] choices, Function<T, String> publicName) {
    if (text == null) {
      return null;
    }
    for (T choice : choices) {
      if (publicName.apply(choice).equalsIgnoreCase(text)) {
        return choice;
      }
    }
    String names = Stream.of(choices).map(publicName).collect(Collectors.joining(", "));
    throw new ApiError(400, "%s must be one of %s, not \"%s\"".formatted(name, names, text));
  }

  /** A whole number from 0 up. */
  public static long number(String name, @Nullable String text, long absent) {
    if (text != null && !text.matches("[0-9]{1,18}")) {
      throw new ApiError(400, "%s must be a whole number, not \"%s\"".formatted(name, text));
    }
    return text == null ? absent : Long.parseLong(text);
  }
}
