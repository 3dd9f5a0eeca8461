#include "core/model/coreml_types.hpp"

#include <coreml.pb.h>

#include <map>

namespace aneprof {

std::string coreml_type_name(int field_number) {
  using Model = coreml_format::Model;
  static const std::map<int, std::string> names = {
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
  const auto found = names.find(field_number);
  return found == names.end() ? "unknown" : found->second;
}

}  // namespace aneprof
