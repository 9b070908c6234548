/** Reads the kinds of field that many objects have. */
@NullMarked
package dev.berth.kube.translate.fields;

import org.jspecify.annotations.NullMarked;
