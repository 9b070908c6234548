package dev.berth.kube.memory;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.berth.core.memory.Memory;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Objects;

/** Each {@link Memory} under the names of its record. */
final class MemoryFormat implements LineFormat<Memory> {
  @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "kind")
  private interface ByKind {}

  private final StoredJson<Memory> json =
      new StoredJson<>(
          Memory.class,
          mapper ->
              mapper
                  .addMixIn(Memory.class, ByKind.class)
                  .registerSubtypes(
                      Arrays.stream(Memory.class.getClasses())
                          .filter(kind -> kind.isRecord() && Memory.class.isAssignableFrom(kind))
                          .toList()));

  @Override
  public String topic() {
    return "memory";
  }

  @Override
  public int version() {
    return 1;
  }

  /** A flood of evicted workloads is the likely one, and of those the oldest matter least. */
  @Override
  public Line write(Memory memory) {
    return new Line(
        memory.getClass().getSimpleName() + "/" + memory.subject(),
        memory.namespace(),
        memory instanceof Memory.Age age
            ? Objects.requireNonNullElse(age.evictedAt(), Instant.MAX)
            : Instant.MAX,
        json.write(memory));
  }

  @Override
  public Memory read(String line) throws IOException {
    return json.read(line);
  }
}
