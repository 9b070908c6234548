package dev.berth.kube.manifest;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import dev.berth.core.model.keys.Spelling;
import io.fabric8.kubernetes.api.model.AnyType;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the fields that an object's type lacks. It looks at no value. */
public final class UnknownFields {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Map<JavaType, Map<String, JavaType>> FIELDS = new ConcurrentHashMap<>();
  private static final int MOST_LISTED = 12;

  /** What the API server writes. A newer one may write more than these types know. */
  private static final Set<String> NOT_THE_USERS = Set.of("/status", "/metadata/managedFields");

  /** An object of the manifest, inside the one that it is a field of. */
  private record Place(String pointer, Map<String, JavaType> fields, @Nullable Place outer) {}

  /** A field, by its JSON pointer. */
  public static final class Field {
    private final String name;
    private final Place place;

    private Field(String name, Place place) {
      this.name = name;
      this.place = place;
    }

    public String pointer() {
      return Manifest.child(place.pointer(), name);
    }

    /** As kubectl apply would refuse it, with the nearest real one. */
    public InvalidManifest refusalIn(Manifest manifest) {
      return manifest.invalid(
          pointer(),
          "there is no field %s. %s".formatted(Manifest.fieldName(pointer()), advice(name, place)));
    }
  }

  private UnknownFields() {}

  public static List<Field> of(Manifest manifest, Class<?> type) {
    List<Field> found = new ArrayList<>();
    check(found, manifest.object(), "", JSON.constructType(type), null);
    return found;
  }

  private static void check(
      List<Field> found, JsonNode node, String pointer, JavaType type, @Nullable Place outer) {
    if (type.isContainerType()) {
      for (int i = 0; node.isArray() && i < node.size(); i++) {
        check(found, node.get(i), pointer + "/" + i, type.getContentType(), outer);
      }
      for (Map.Entry<String, JsonNode> entry : node.properties()) {
        if (type.isMapLikeType()) {
          String field = Manifest.child(pointer, entry.getKey());
          check(found, entry.getValue(), field, type.getContentType(), outer);
        }
      }
      return;
    }
    if (!node.isObject() || NOT_THE_USERS.contains(pointer) || fieldsOf(type).isEmpty()) {
      return;
    }
    Place place = new Place(pointer, fieldsOf(type), outer);
    for (Map.Entry<String, JsonNode> entry : node.properties()) {
      String field = Manifest.child(pointer, entry.getKey());
      JavaType own = place.fields().get(entry.getKey());
      if (own == null) {
        found.add(new Field(entry.getKey(), place));
      } else {
        check(found, entry.getValue(), field, own, place);
      }
    }
  }

  /** A name that is right a level up or down is more likely misplaced than far misspelt. */
  private static String advice(String name, Place place) {
    Set<String> names = place.fields().keySet();
    Optional<String> near = Spelling.suggestion(name, names);
    Optional<String> home = homeOf(name, place);
    if (near.isPresent() && (home.isEmpty() || Spelling.isNearMiss(name, near.get()))) {
      return "Did you mean " + near.get() + "?";
    }
    if (home.isPresent()) {
      return "Did you mean " + Manifest.fieldName(Manifest.child(home.get(), name)) + "?";
    }
    return names.size() <= MOST_LISTED
        ? "The fields there are " + String.join(", ", names)
        : "The nearest is " + Spelling.nearest(name, names).orElseThrow();
  }

  /** The pointer of an object one level down, or some levels up, that has such a field. */
  private static Optional<String> homeOf(String name, Place place) {
    for (Map.Entry<String, JavaType> field : place.fields().entrySet()) {
      JavaType type = field.getValue();
      String pointer = Manifest.child(place.pointer(), field.getKey());
      boolean isList = type.isCollectionLikeType();
      if (!NOT_THE_USERS.contains(pointer)
          && fieldsOf(isList ? type.getContentType() : type).containsKey(name)) {
        return Optional.of(isList ? pointer + "/0" : pointer);
      }
    }
    return Stream.iterate(place.outer(), Objects::nonNull, Place::outer)
        .filter(outer -> outer.fields().containsKey(name))
        .map(Place::pointer)
        .findFirst();
  }

  /** None for a type that is written as one value, or that takes any field. */
  private static Map<String, JavaType> fieldsOf(JavaType type) {
    return FIELDS.computeIfAbsent(
        type,
        unused -> {
          Map<String, JavaType> fields = new TreeMap<>();
          Class<?> raw = type.getRawClass();
          if (raw.isRecord()
              || (raw.getName().matches("(io.fabric8|dev.berth)\\..*") && !isScalar(raw))) {
            for (BeanPropertyDefinition property :
                JSON.getSerializationConfig().introspect(type).findProperties()) {
              fields.put(property.getName(), property.getPrimaryType());
            }
          }
          return fields;
        });
  }

  private static boolean isScalar(Class<?> type) {
    return type == Quantity.class || AnyType.class.isAssignableFrom(type);
  }
}
