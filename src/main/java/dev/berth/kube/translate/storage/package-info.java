/** Translates volumes, claims and what CSI drivers publish. */
@NullMarked
package dev.berth.kube.translate.storage;

import org.jspecify.annotations.NullMarked;
