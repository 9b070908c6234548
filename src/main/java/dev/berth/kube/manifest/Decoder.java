package dev.berth.kube.manifest;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.CoercionAction;
import com.fasterxml.jackson.databind.cfg.CoercionInputShape;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.type.LogicalType;
import java.util.Collection;
import java.util.Map;

/** Decodes values as strictly as the API server does. {@link UnknownFields} checks their names. */
public final class Decoder {
  private static final ObjectMapper STRICT =
      JsonMapper.builder()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          // A value that was left empty, as in "cpu:", is no value.
          .withConfigOverride(
              Map.class, maps -> maps.setSetterInfo(JsonSetter.Value.forContentNulls(Nulls.SKIP)))
          .withCoercionConfig(
              LogicalType.Textual,
              text ->
                  text.setCoercion(CoercionInputShape.Integer, CoercionAction.Fail)
                      .setCoercion(CoercionInputShape.Float, CoercionAction.Fail)
                      .setCoercion(CoercionInputShape.Boolean, CoercionAction.Fail))
          .build();

  private Decoder() {}

  /** Decodes the part at {@code pointer}, which counts as empty if it is absent. */
  public static <T> T decode(Manifest manifest, String pointer, Class<T> type) {
    JsonNode part = manifest.object().at(pointer);
    try {
      return STRICT.treeToValue(
          part.isMissingNode() || part.isNull() ? STRICT.createObjectNode() : part, type);
    } catch (JsonProcessingException undecodable) {
      String field = pointer + pathOf(undecodable);
      throw manifest.invalid(
          field,
          Manifest.fieldName(field) + " " + expectation(undecodable, manifest.object().at(field)));
    }
  }

  private static String pathOf(JsonProcessingException undecodable) {
    String pointer = "";
    if (undecodable instanceof JsonMappingException mapping) {
      for (JsonMappingException.Reference step : mapping.getPath()) {
        String field = step.getFieldName();
        pointer = Manifest.child(pointer, field == null ? "" + step.getIndex() : field);
      }
    }
    return pointer;
  }

  private static String expectation(JsonProcessingException undecodable, JsonNode value) {
    Class<?> type =
        undecodable instanceof MismatchedInputException mismatch ? mismatch.getTargetType() : null;
    if (type == null) {
      return value.isNumber() ? "is out of range" : "has a value of the wrong type";
    }
    if (type == String.class) {
      return value.isValueNode() ? "must be text, so put it in quotes" : "must be text";
    }
    if (Number.class.isAssignableFrom(type)) {
      return value.isTextual()
          ? "must be a whole number, without quotes"
          : "must be a whole number";
    }
    if (type == Boolean.class) {
      return "must be true or false";
    }
    return Collection.class.isAssignableFrom(type) ? "must be a list" : "must be an object";
  }
}
