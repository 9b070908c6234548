package dev.berth.kube.memory;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Java records as lines of JSON. What is read is checked, since it goes into the planner. */
final class StoredJson<T> {
  /** Far from where sums of times overflow. */
  private static final Duration LONGEST = Duration.ofDays(366_000);

  private record Part(Method accessor, boolean optional) {}

  private static final ClassValue<List<Part>> PARTS =
      new ClassValue<>() {
        @Override
        protected List<Part> computeValue(Class<?> type) {
          return Arrays.stream(type.getRecordComponents())
              .map(part -> new Part(part.getAccessor(), isOptional(part)))
              .toList();
        }
      };

  private final Class<T> type;
  private final ObjectMapper mapper;

  StoredJson(Class<T> type, Consumer<JsonMapper.Builder> refine) {
    this.type = type;
    JsonMapper.Builder builder =
        JsonMapper.builder()
            .addModule(new JavaTimeModule())
            .visibility(PropertyAccessor.IS_GETTER, Visibility.NONE)
            .defaultPropertyInclusion(
                JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, null))
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .disable(
                SerializationFeature.WRITE_DATES_AS_TIMESTAMPS,
                SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS);
    refine.accept(builder);
    mapper = builder.build();
  }

  String write(T value) {
    try {
      return mapper.writerFor(type).writeValueAsString(value);
    } catch (JsonProcessingException defect) {
      throw new UncheckedIOException(defect);
    }
  }

  T read(String json) throws IOException {
    try {
      T value = mapper.readValue(json, type);
      check("the entry", value);
      return value;
    } catch (JsonProcessingException garbled) {
      throw new IOException(garbled.getOriginalMessage(), garbled);
    } catch (ReflectiveOperationException defect) {
      throw new IllegalStateException(defect);
    }
  }

  private static void check(String name, @Nullable Object value)
      throws IOException, ReflectiveOperationException {
    if (value == null) {
      throw new IOException(name + " is missing");
    } else if (value instanceof Instant time) {
      check(name, Duration.between(Instant.EPOCH, time));
    } else if (value instanceof Duration span) {
      if (span.isNegative() || span.compareTo(LONGEST) > 0) {
        throw new IOException(name + " is out of range");
      }
    } else if (value instanceof Map<?, ?> map) {
      check(name, map.values());
    } else if (value instanceof Collection<?> items) {
      for (Object item : items) {
        check("an item of " + name, item);
      }
    } else if (value instanceof Record) {
      for (Part part : PARTS.get(value.getClass())) {
        Object field = part.accessor.invoke(value);
        if (field != null || !part.optional) {
          check(part.accessor.getName(), field);
        }
      }
    }
  }

  private static boolean isOptional(RecordComponent part) {
    return part.getAnnotatedType().isAnnotationPresent(Nullable.class);
  }
}
