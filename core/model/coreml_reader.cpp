#include "core/model/coreml_reader.hpp"

#include <coreml.pb.h>

#include "core/model/coreml_features.hpp"
#include "core/model/mil_reader.hpp"
#include "core/model/package.hpp"
#include "core/model/protobuf_file.hpp"

namespace aneprof {
namespace {

using Model = coreml_format::Model;

std::string type_name(const Model& model) {
  static const std::map<Model::KindCase, std::string> names = {
      {Model::kPipelineClassifier, "pipeline_classifier"},
      {Model::kPipelineRegressor, "pipeline_regressor"},
      {Model::kPipeline, "pipeline"},
      {Model::kGlmRegressor, "glm_regressor"},
      {Model::kSupportVectorRegressor, "support_vector_regressor"},
      {Model::kTreeEnsembleRegressor, "tree_ensemble_regressor"},
      {Model::kNeuralNetworkRegressor, "neural_network_regressor"},
      {Model::kBayesianProbitRegressor, "bayesian_probit_regressor"},
      {Model::kGlmClassifier, "glm_classifier"},
      {Model::kSupportVectorClassifier, "support_vector_classifier"},
      {Model::kTreeEnsembleClassifier, "tree_ensemble_classifier"},
      {Model::kNeuralNetworkClassifier, "neural_network_classifier"},
      {Model::kKNearestNeighborsClassifier, "k_nearest_neighbors_classifier"},
      {Model::kNeuralNetwork, "neural_network"},
      {Model::kItemSimilarityRecommender, "item_similarity_recommender"},
      {Model::kMlProgram, "ml_program"},
      {Model::kCustomModel, "custom_model"},
      {Model::kLinkedModel, "linked_model"},
      {Model::kClassConfidenceThresholding, "class_confidence_thresholding"},
      {Model::kOneHotEncoder, "one_hot_encoder"},
      {Model::kImputer, "imputer"},
      {Model::kFeatureVectorizer, "feature_vectorizer"},
      {Model::kDictVectorizer, "dict_vectorizer"},
      {Model::kScaler, "scaler"},
      {Model::kCategoricalMapping, "categorical_mapping"},
      {Model::kNormalizer, "normalizer"},
      {Model::kArrayFeatureExtractor, "array_feature_extractor"},
      {Model::kNonMaximumSuppression, "non_maximum_suppression"},
      {Model::kIdentity, "identity"},
      {Model::kTextClassifier, "text_classifier"},
      {Model::kWordTagger, "word_tagger"},
      {Model::kVisionFeaturePrint, "vision_feature_print"},
      {Model::kSoundAnalysisPreprocessing, "sound_analysis_preprocessing"},
      {Model::kGazetteer, "gazetteer"},
      {Model::kWordEmbedding, "word_embedding"},
      {Model::kAudioFeaturePrint, "audio_feature_print"},
      {Model::kSerializedModel, "serialized_model"}};
  return names.at(model.kind_case());
}

const coreml_format::Pipeline& pipeline_of(const Model& model) {
  if (model.has_pipeline_classifier()) return model.pipeline_classifier().pipeline();
  if (model.has_pipeline_regressor()) return model.pipeline_regressor().pipeline();
  return model.pipeline();
}

void collect_programs(const Model& model, std::vector<Program>& programs) {
  if (model.has_ml_program()) programs.push_back(read_program(model.ml_program()));
  for (const Model& stage : pipeline_of(model).stages()) {
    collect_programs(stage, programs);
  }
}

}  // namespace

CoreMlModel read_coreml_model(const std::filesystem::path& path, ModelFormat format) {
  const bool in_package = format == ModelFormat::mlpackage;
  const std::filesystem::path specification = in_package ? root_model_of(path) : path;
  const std::string label = in_package ? specification.lexically_relative(path).string() : "The file";

  Model message;
  if (!parse_protobuf_file(specification, label, message) || message.specification_version() <= 0 ||
      !message.has_interface() || message.kind_case() == Model::KIND_NOT_SET) {
    throw Error(ErrorCode::invalid_model, "{} is not a Core ML model, or is damaged.", label);
  }
  CoreMlModel model{.description = {.format = format, .type = type_name(message)},
                    .directory = specification.parent_path()};
  read_interface(message.interface(), model.description);
  collect_programs(message, model.programs);
  return model;
}

}  // namespace aneprof
