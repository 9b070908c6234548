package dev.berth.kube.config;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One Queue or policy, as last seen.
 *
 * @param <S> its spec as written
 * @param <V> the core's record of it
 * @param inForce its spec if that is valid, else its last valid one, if it ever had one
 * @param applied the spec that its status says is in force
 * @param problem why its spec is invalid
 * @param written its spec as it stands on the API server, valid or not
 * @param status its status on the API server
 */
public record Declared<S, V>(
    String name,
    String uid,
    long generation,
    @Nullable Valid<S, V> inForce,
    @Nullable Valid<S, V> applied,
    @Nullable String problem,
    JsonNode written,
    JsonNode status) {

  /** Each object is decoded on its own, so one that cannot be never hides the others. */
  static final ObjectMapper JSON =
      JsonMapper.builder().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES).build();

  record Valid<S, V>(S spec, V value) {}

  /** Reads an object. Where its spec is invalid, the one in its status is in force. */
  static <S, V> Declared<S, V> read(
      GenericKubernetesResource object, Class<S> specType, Function<S, V> translation) {
    JsonNode fields = JSON.valueToTree(object.getAdditionalProperties());
    Valid<S, V> applied = inStatus(fields.at("/status/appliedSpec"), specType, translation);
    Valid<S, V> inForce;
    String problem = null;
    try {
      inForce =
          valid(
              fields.hasNonNull("spec") ? fields.get("spec") : JSON.createObjectNode(),
              specType,
              translation);
    } catch (IllegalArgumentException invalid) {
      problem = invalid.getMessage();
      inForce = applied;
    }
    ObjectMeta metadata = object.getMetadata();
    return new Declared<>(
        metadata.getName(),
        metadata.getUid(),
        requireNonNullElse(metadata.getGeneration(), 0L),
        inForce,
        applied,
        problem,
        fields.path("spec"),
        fields.path("status"));
  }

  Declared<S, V> following(@Nullable Declared<S, V> earlier) {
    return problem == null ? this : judged(lastApplied(earlier), problem);
  }

  /** The status lags by a moment, so what this process had in force is the later valid spec. */
  @Nullable Valid<S, V> lastApplied(@Nullable Declared<S, V> earlier) {
    return earlier != null && earlier.uid.equals(uid) && earlier.inForce != null
        ? earlier.inForce
        : applied;
  }

  Declared<S, V> judged(@Nullable Valid<S, V> spec, @Nullable String cause) {
    return new Declared<>(name, uid, generation, spec, applied, cause, written, status);
  }

  Declared<S, V> refused(String cause) {
    return judged(null, cause);
  }

  /** Whether they have the same spec, and the same verdict on it. */
  boolean saysTheSameAs(@Nullable Declared<S, V> other) {
    return other != null
        && written.equals(other.written)
        && Objects.equals(problem, other.problem)
        && Objects.equals(inForce, other.inForce);
  }

  public @Nullable V value() {
    return inForce == null ? null : inForce.value();
  }

  private static <S, V> @Nullable Valid<S, V> inStatus(
      JsonNode spec, Class<S> specType, Function<S, V> translation) {
    try {
      return spec.isObject() ? valid(spec, specType, translation) : null;
    } catch (IllegalArgumentException invalidToo) {
      return null;
    }
  }

  private static <S, V> Valid<S, V> valid(
      JsonNode json, Class<S> specType, Function<S, V> translation) {
    try {
      S spec = JSON.treeToValue(json, specType);
      return new Valid<>(spec, translation.apply(spec));
    } catch (JsonProcessingException undecodable) {
      Stream<String> path =
          undecodable instanceof JsonMappingException mapping
              ? mapping.getPath().stream()
                  .map(JsonMappingException.Reference::getFieldName)
                  .filter(Objects::nonNull)
              : Stream.empty();
      throw new IllegalArgumentException(
          Stream.concat(Stream.of("spec"), path).collect(Collectors.joining("."))
              + " has a value of the wrong type",
          undecodable);
    }
  }
}
