#include "core/model/coreml/coreml_types.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <span>
#include <utility>

namespace aneprof {
namespace {

using Name = std::pair<int, const char*>;

constexpr auto model_types = std::to_array<Name>({
    // clang-format off
  {200, "pipeline_classifier"}, {201, "pipeline_regressor"}, {202, "pipeline"}, {300, "glm_regressor"},
  {301, "support_vector_regressor"}, {302, "tree_ensemble_regressor"}, {303, "neural_network_regressor"},
  {304, "bayesian_probit_regressor"}, {400, "glm_classifier"}, {401, "support_vector_classifier"},
  {402, "tree_ensemble_classifier"}, {403, "neural_network_classifier"},
  {404, "k_nearest_neighbors_classifier"}, {500, "neural_network"}, {501, "item_similarity_recommender"},
  {502, "ml_program"}, {555, "custom_model"}, {556, "linked_model"}, {560, "class_confidence_thresholding"},
  {600, "one_hot_encoder"}, {601, "imputer"}, {602, "feature_vectorizer"}, {603, "dict_vectorizer"},
  {604, "scaler"}, {606, "categorical_mapping"}, {607, "normalizer"}, {609, "array_feature_extractor"},
  {610, "non_maximum_suppression"}, {900, "identity"}, {2000, "text_classifier"}, {2001, "word_tagger"},
  {2002, "vision_feature_print"}, {2003, "sound_analysis_preprocessing"}, {2004, "gazetteer"},
  {2005, "word_embedding"}, {2006, "audio_feature_print"}, {3000, "serialized_model"},
    // clang-format on
});

constexpr auto layer_types = std::to_array<Name>({
    // clang-format off
  {100, "convolution"}, {120, "pooling"}, {130, "activation"}, {140, "inner_product"}, {150, "embedding"},
  {160, "batchnorm"}, {165, "mvn"}, {170, "l2normalize"}, {175, "softmax"}, {180, "lrn"}, {190, "crop"},
  {200, "padding"}, {210, "upsample"}, {211, "resize_bilinear"}, {212, "crop_resize"}, {220, "unary"},
  {230, "add"}, {231, "multiply"}, {240, "average"}, {245, "scale"}, {250, "bias"}, {260, "max"},
  {261, "min"}, {270, "dot"}, {280, "reduce"}, {290, "load_constant"}, {300, "reshape"}, {301, "flatten"},
  {310, "permute"}, {320, "concat"}, {330, "split"}, {340, "sequence_repeat"}, {345, "reorganize_data"},
  {350, "slice"}, {400, "simple_recurrent"}, {410, "gru"}, {420, "uni_directional_lstm"},
  {430, "bi_directional_lstm"}, {500, "custom"}, {600, "copy"}, {605, "branch"}, {615, "loop"},
  {620, "loop_break"}, {625, "loop_continue"}, {635, "range_static"}, {640, "range_dynamic"}, {660, "clip"},
  {665, "ceil"}, {670, "floor"}, {680, "sign"}, {685, "round"}, {700, "exp2"}, {710, "sin"}, {715, "cos"},
  {720, "tan"}, {730, "asin"}, {735, "acos"}, {740, "atan"}, {750, "sinh"}, {755, "cosh"}, {760, "tanh"},
  {770, "asinh"}, {775, "acosh"}, {780, "atanh"}, {790, "erf"}, {795, "gelu"}, {815, "equal"},
  {820, "not_equal"}, {825, "less_than"}, {827, "less_equal"}, {830, "greater_than"},
  {832, "greater_equal"}, {840, "logical_or"}, {845, "logical_xor"}, {850, "logical_not"},
  {855, "logical_and"}, {865, "mod_broadcastable"}, {870, "min_broadcastable"}, {875, "max_broadcastable"},
  {880, "add_broadcastable"}, {885, "pow_broadcastable"}, {890, "divide_broadcastable"},
  {895, "floor_div_broadcastable"}, {900, "multiply_broadcastable"}, {905, "subtract_broadcastable"},
  {920, "tile"}, {925, "stack"}, {930, "gather"}, {935, "scatter"}, {940, "gather_nd"}, {945, "scatter_nd"},
  {950, "softmax_nd"}, {952, "gather_along_axis"}, {954, "scatter_along_axis"}, {960, "reverse"},
  {965, "reverse_seq"}, {975, "split_nd"}, {980, "concat_nd"}, {985, "transpose"}, {995, "slice_static"},
  {1000, "slice_dynamic"}, {1005, "sliding_windows"}, {1015, "top_k"}, {1020, "arg_min"}, {1025, "arg_max"},
  {1040, "embedding_nd"}, {1045, "batched_matmul"}, {1065, "get_shape"}, {1070, "load_constant_nd"},
  {1080, "fill_like"}, {1085, "fill_static"}, {1090, "fill_dynamic"}, {1100, "broadcast_to_like"},
  {1105, "broadcast_to_static"}, {1110, "broadcast_to_dynamic"}, {1120, "squeeze"}, {1125, "expand_dims"},
  {1130, "flatten_to2d"}, {1135, "reshape_like"}, {1140, "reshape_static"}, {1145, "reshape_dynamic"},
  {1150, "rank_preserving_reshape"}, {1155, "constant_pad"}, {1170, "random_normal_like"},
  {1175, "random_normal_static"}, {1180, "random_normal_dynamic"}, {1190, "random_uniform_like"},
  {1195, "random_uniform_static"}, {1200, "random_uniform_dynamic"}, {1210, "random_bernoulli_like"},
  {1215, "random_bernoulli_static"}, {1220, "random_bernoulli_dynamic"}, {1230, "categorical_distribution"},
  {1250, "reduce_l1"}, {1255, "reduce_l2"}, {1260, "reduce_max"}, {1265, "reduce_min"},
  {1270, "reduce_sum"}, {1275, "reduce_prod"}, {1280, "reduce_mean"}, {1285, "reduce_log_sum"},
  {1290, "reduce_sum_square"}, {1295, "reduce_log_sum_exp"}, {1313, "where_non_zero"},
  {1315, "matrix_band_part"}, {1320, "lower_triangular"}, {1325, "upper_triangular"},
  {1330, "where_broadcastable"}, {1350, "layer_normalization"}, {1400, "non_maximum_suppression"},
  {1450, "one_hot"}, {1455, "cum_sum"}, {1460, "clamped_relu"}, {1461, "arg_sort"}, {1465, "pooling3d"},
  {1466, "global_pooling3d"}, {1470, "slice_by_size"}, {1471, "convolution3d"},
    // clang-format on
});

// Lists the minimum iOS and macOS for specification versions 1, 2 and so on.
constexpr auto first_systems = std::to_array<std::pair<const char*, const char*>>({{"11.0", "10.13"},
                                                                                   {"11.2", "10.13.2"},
                                                                                   {"12.0", "10.14"},
                                                                                   {"13.0", "10.15"},
                                                                                   {"14.0", "11.0"},
                                                                                   {"15.0", "12.0"},
                                                                                   {"16.0", "13.0"},
                                                                                   {"17.0", "14.0"},
                                                                                   {"18.0", "15.0"},
                                                                                   {"26.0", "26.0"}});

std::string name_in(std::span<const Name> names, int number) {
  const auto found = std::ranges::find(names, number, &Name::first);
  return found == names.end() ? "unknown" : found->second;
}

}  // namespace

std::string coreml_type_name(int field_number) {
  return name_in(model_types, field_number);
}

std::string layer_type_name(int field_number) {
  return name_in(layer_types, field_number);
}

std::string snake_case(std::string_view camel_case) {
  std::string text;
  for (const unsigned char letter : camel_case) {
    if (std::isupper(letter) != 0 && !text.empty()) text += '_';
    text += static_cast<char>(std::tolower(letter));
  }
  return text;
}

std::optional<MinimumOs> minimum_os_of(int specification_version) {
  if (specification_version < 1 || specification_version > std::ssize(first_systems)) return std::nullopt;
  const auto& [ios, macos] = first_systems.at(specification_version - 1);
  return MinimumOs{.ios = ios, .macos = macos};
}

int specification_version_of(int ios_version) {
  return ios_version - (ios_version < 26 ? 9 : 16);
}

}  // namespace aneprof
