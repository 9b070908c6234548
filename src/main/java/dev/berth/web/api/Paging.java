package dev.berth.web.api;

import dev.berth.web.wire.Page;
import jakarta.ws.rs.QueryParam;
import java.util.List;
import java.util.function.Function;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jspecify.annotations.Nullable;

/** The page of a list that a caller asks for. */
public record Paging(
    @Parameter(
            description = "Items on a page, from 1 to 10000; 500 by default",
            schema = @Schema(type = SchemaType.INTEGER))
        @QueryParam("limit")
        @Nullable String limit,
    @Parameter(description = "The value that the page before gave") @QueryParam("continue")
        @Nullable String token) {
  static final List<String> NAMES = List.of("limit", "continue");

  private static final int DEFAULT_LIMIT = 500;
  private static final int LARGEST_LIMIT = 10_000;

  public int size() {
    long size = Parameters.number("limit", limit, DEFAULT_LIMIT);
    if (size < 1 || size > LARGEST_LIMIT) {
      throw new ApiError(400, "limit must be from 1 to %d, not %d".formatted(LARGEST_LIMIT, size));
    }
    return (int) size;
  }

  /** For a list in name order. It goes on after a name, so a change skips and repeats nothing. */
  public <T, W> Page<W> byName(List<T> sorted, Function<T, String> name, Function<T, W> toWire) {
    int size = size();
    List<T> rest =
        sorted.stream()
            .dropWhile(item -> token != null && name.apply(item).compareTo(token) <= 0)
            .toList();
    return new Page<>(
        rest.stream().limit(size).map(toWire).toList(),
        sorted.size(),
        rest.size() > size ? name.apply(rest.get(size - 1)) : null);
  }
}
