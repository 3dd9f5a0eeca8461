#pragma once

#include "core/engines/objc/method.hpp"

// This file lists every message that aneprof sends. tests/e2e/coreml/test_selectors.py checks each line
// against Apple's declarations. NSInteger and Apple's enums are Integer, and NSUInteger is Count.
namespace aneprof::objc::sel {

using Integer = std::int64_t;
using Count = std::uint64_t;
using ErrorOut = Id*;
using Handler = BlockLiteral*;
using Quality = std::uint32_t;

// clang-format off
inline const ClassMethod<Id()>          alloc{"NSObject", "alloc"};
inline const Method<Id()>               retain{"NSObject", "retain"};
inline const Method<void()>             release{"NSObject", "release"};
inline const Method<bool(Id)>           is_kind_of_class{"NSObject", "isKindOfClass:"};
inline const Method<bool(Selector)>     responds_to_selector{"NSObject", "respondsToSelector:"};

inline const ClassMethod<Id()>          new_pool{"NSAutoreleasePool", "new"};
inline const Method<void()>             drain{"NSAutoreleasePool", "drain"};
inline const Method<Id()>               exception_name{"NSException", "name"};
inline const Method<Id()>               exception_reason{"NSException", "reason"};
inline const Method<Id()>               error_description{"NSError", "localizedDescription"};
inline const Method<Id()>               error_user_info{"NSError", "userInfo"};

inline const ClassMethod<Id(const char*)> string_with_utf8{"NSString", "stringWithUTF8String:"};
inline const Method<const char*()>      utf8_string{"NSString", "UTF8String"};
inline const ClassMethod<Id(Integer)>   number_with_integer{"NSNumber", "numberWithLongLong:"};
inline const ClassMethod<Id(double)>    number_with_double{"NSNumber", "numberWithDouble:"};
inline const Method<Integer()>          integer_value{"NSNumber", "longLongValue"};
inline const Method<double()>           double_value{"NSNumber", "doubleValue"};
inline const ClassMethod<Id(const void*, Count)> data_with_bytes{"NSData", "dataWithBytes:length:"};
inline const ClassMethod<Id(Id)>        data_of_file{"NSData", "dataWithContentsOfFile:"};
inline const ClassMethod<Id()>          empty_array{"NSMutableArray", "array"};
inline const Method<void(Id)>           add_object{"NSMutableArray", "addObject:"};
inline const Method<Count()>            count{"NSArray", "count"};
inline const Method<Id(Count)>          object_at_index{"NSArray", "objectAtIndex:"};
inline const Method<Count(Id)>          index_of_object{"NSArray", "indexOfObject:"};
inline const ClassMethod<Id()>          empty_dictionary{"NSMutableDictionary", "dictionary"};
inline const Method<void(Id, Id)>       set_object_for_key{"NSMutableDictionary", "setObject:forKey:"};
inline const Method<Id()>               all_keys{"NSDictionary", "allKeys"};
inline const Method<Id(Id)>             object_for_key{"NSDictionary", "objectForKey:"};
inline const ClassMethod<Id(Id)>        file_url{"NSURL", "fileURLWithPath:"};
inline const Method<Id()>               url_path{"NSURL", "path"};

inline const ClassMethod<Id()>          file_manager{"NSFileManager", "defaultManager"};
inline const Method<Id()>               temporary_directory{"NSFileManager", "temporaryDirectory"};
inline const Method<Id(Count, Count)>   urls_for_directory{"NSFileManager", "URLsForDirectory:inDomains:"};
inline const ClassMethod<Id()>          process_info{"NSProcessInfo", "processInfo"};
inline const Method<Id()>               process_name{"NSProcessInfo", "processName"};
inline const Method<Integer()>          thermal_state{"NSProcessInfo", "thermalState"};
inline const Method<bool()>             is_low_power_mode{"NSProcessInfo", "isLowPowerModeEnabled"};
inline const Method<Id(Count, Id)>      begin_activity{"NSProcessInfo", "beginActivityWithOptions:reason:"};

inline const ClassMethod<Id()>          available_compute_devices{"MLModel", "availableComputeDevices"};
inline const ClassMethod<void(Id, Handler)>    compile_model{"MLModel", "compileModelAtURL:completionHandler:"};
inline const ClassMethod<Id(Id, Id, ErrorOut)> load_model{"MLModel", "modelWithContentsOfURL:configuration:error:"};
inline const Method<Id()>               model_description{"MLModel", "modelDescription"};
inline const Method<Id()>               class_labels{"MLModelDescription", "classLabels"};
inline const Method<Id()>               new_state{"MLModel", "newState"};
inline const Method<Id(Id, ErrorOut)>   predict{"MLModel", "predictionFromFeatures:error:"};
inline const Method<Id(Id, Id, ErrorOut)>      predict_with_state{"MLModel", "predictionFromFeatures:usingState:error:"};

inline const ClassMethod<Id()>          new_configuration{"MLModelConfiguration", "new"};
inline const Method<void(Integer)>      set_compute_units{"MLModelConfiguration", "setComputeUnits:"};
inline const Method<void(Id)>           set_function_name{"MLModelConfiguration", "setFunctionName:"};
inline const Method<void(Id)>           set_optimization_hints{"MLModelConfiguration", "setOptimizationHints:"};
inline const Method<void(bool)>         set_low_precision_accumulation{"MLModelConfiguration", "setAllowLowPrecisionAccumulationOnGPU:"};
inline const ClassMethod<Id()>          new_hints{"MLOptimizationHints", "new"};
inline const Method<void(Integer)>      set_reshape_frequency{"MLOptimizationHints", "setReshapeFrequency:"};
inline const Method<void(Integer)>      set_specialization_strategy{"MLOptimizationHints", "setSpecializationStrategy:"};

inline const Method<Id(Id, Integer, ErrorOut)> init_multi_array{"MLMultiArray", "initWithShape:dataType:error:"};
inline const Method<Id()>               array_shape{"MLMultiArray", "shape"};
inline const Method<Id()>               array_strides{"MLMultiArray", "strides"};
inline const Method<Integer()>          array_data_type{"MLMultiArray", "dataType"};
inline const Method<void(Handler)>      get_bytes{"MLMultiArray", "getBytesWithHandler:"};
inline const Method<void(Handler)>      get_mutable_bytes{"MLMultiArray", "getMutableBytesWithHandler:"};
inline const ClassMethod<Id(Id)>        sequence_of_strings{"MLSequence", "sequenceWithStringArray:"};
inline const ClassMethod<Id(Id)>        sequence_of_integers{"MLSequence", "sequenceWithInt64Array:"};

inline const ClassMethod<Id(Id)>        value_with_multi_array{"MLFeatureValue", "featureValueWithMultiArray:"};
inline const ClassMethod<Id(PixelBufferRef)>   value_with_pixel_buffer{"MLFeatureValue", "featureValueWithPixelBuffer:"};
inline const ClassMethod<Id(Integer)>   value_with_integer{"MLFeatureValue", "featureValueWithInt64:"};
inline const ClassMethod<Id(double)>    value_with_double{"MLFeatureValue", "featureValueWithDouble:"};
inline const ClassMethod<Id(Id)>        value_with_string{"MLFeatureValue", "featureValueWithString:"};
inline const ClassMethod<Id(Id)>        value_with_sequence{"MLFeatureValue", "featureValueWithSequence:"};
inline const ClassMethod<Id(Id, ErrorOut)>     value_with_dictionary{"MLFeatureValue", "featureValueWithDictionary:error:"};
inline const Method<Integer()>          value_type{"MLFeatureValue", "type"};
inline const Method<bool()>             value_is_undefined{"MLFeatureValue", "isUndefined"};
inline const Method<Id()>               value_as_multi_array{"MLFeatureValue", "multiArrayValue"};
inline const Method<PixelBufferRef()>   value_as_pixel_buffer{"MLFeatureValue", "imageBufferValue"};
inline const Method<Integer()>          value_as_integer{"MLFeatureValue", "int64Value"};
inline const Method<double()>           value_as_double{"MLFeatureValue", "doubleValue"};
inline const Method<Id()>               value_as_string{"MLFeatureValue", "stringValue"};
inline const Method<Id()>               value_as_dictionary{"MLFeatureValue", "dictionaryValue"};
inline const Method<Id(Id, ErrorOut)>   init_provider{"MLDictionaryFeatureProvider", "initWithDictionary:error:"};
inline const Method<Id(Id)>             value_for_name{"MLFeatureProvider", "featureValueForName:"};

inline const ClassMethod<void(Id, Id, Handler)> load_plan{"MLComputePlan", "loadContentsOfURL:configuration:completionHandler:"};
inline const Method<Id()>               model_structure{"MLComputePlan", "modelStructure"};
inline const Method<Id(Id)>             usage_of_operation{"MLComputePlan", "computeDeviceUsageForMLProgramOperation:"};
inline const Method<Id(Id)>             usage_of_layer{"MLComputePlan", "computeDeviceUsageForNeuralNetworkLayer:"};
inline const Method<Id(Id)>             cost_of_operation{"MLComputePlan", "estimatedCostOfMLProgramOperation:"};
inline const Method<Id()>               preferred_device{"MLComputePlanDeviceUsage", "preferredComputeDevice"};
inline const Method<Id()>               supported_devices{"MLComputePlanDeviceUsage", "supportedComputeDevices"};
inline const Method<double()>           cost_weight{"MLComputePlanCost", "weight"};
inline const Method<Id()>               structure_program{"MLModelStructure", "program"};
inline const Method<Id()>               structure_network{"MLModelStructure", "neuralNetwork"};
inline const Method<Id()>               structure_pipeline{"MLModelStructure", "pipeline"};
inline const Method<Id()>               program_functions{"MLModelStructureProgram", "functions"};
inline const Method<Id()>               function_block{"MLModelStructureProgramFunction", "block"};
inline const Method<Id()>               block_operations{"MLModelStructureProgramBlock", "operations"};
inline const Method<Id()>               operator_name{"MLModelStructureProgramOperation", "operatorName"};
inline const Method<Id()>               operation_outputs{"MLModelStructureProgramOperation", "outputs"};
inline const Method<Id()>               operation_blocks{"MLModelStructureProgramOperation", "blocks"};
inline const Method<Id()>               output_name{"MLModelStructureProgramNamedValueType", "name"};
inline const Method<Id()>               network_layers{"MLModelStructureNeuralNetwork", "layers"};
inline const Method<Id()>               layer_name{"MLModelStructureNeuralNetworkLayer", "name"};
inline const Method<Id()>               layer_type{"MLModelStructureNeuralNetworkLayer", "type"};
inline const Method<Id()>               stage_names{"MLModelStructurePipeline", "subModelNames"};
inline const Method<Id()>               stages{"MLModelStructurePipeline", "subModels"};

// These private methods may vanish in any release, so each is sent only after respondsToSelector:.
inline const Method<void(Integer)>      set_profiling_options{"MLModelConfiguration", "setProfilingOptions:"};
inline const Method<Id()>               engine_of_model{"MLDelegateModel", "program"};
inline const Method<Id()>               program_library{"MLE5Engine", "programLibrary"};
inline const Method<Id(ErrorOut)>       segmentation_analytics{"MLE5ProgramLibrary", "segmentationAnalyticsAndReturnError:"};

// These belong to the private AppleNeuralEngine framework. Only the opt-in `ane` engine sends them.
inline const ClassMethod<Id(Id, Id, Id)> describe_program{"_ANEInMemoryModelDescriptor", "modelWithMILText:weights:optionsPlist:"};
inline const ClassMethod<Id(Id)>        program_with_descriptor{"_ANEInMemoryModel", "inMemoryModelWithDescriptor:"};
inline const Method<Id()>               program_identifier{"_ANEInMemoryModel", "hexStringIdentifier"};
inline const Method<Id()>               program_folder{"_ANEInMemoryModel", "localModelPath"};
inline const Method<Id()>               program_client{"_ANEInMemoryModel", "sharedConnection"};
inline const Method<bool()>             program_is_compiled{"_ANEInMemoryModel", "compiledModelExists"};
inline const Method<void()>             purge_program{"_ANEInMemoryModel", "purgeCompiledModel"};
inline const Method<bool(Quality, Id, ErrorOut)>     compile_program{"_ANEInMemoryModel", "compileWithQoS:options:error:"};
inline const Method<bool(Quality, Id, ErrorOut)>     load_program{"_ANEInMemoryModel", "loadWithQoS:options:error:"};
inline const Method<bool(Quality, Id, Id, ErrorOut)> evaluate_program{"_ANEInMemoryModel", "evaluateWithQoS:options:request:error:"};
inline const Method<bool(Quality, ErrorOut)>         unload_program{"_ANEInMemoryModel", "unloadWithQoS:error:"};
inline const ClassMethod<Id(SurfaceRef)> wrap_surface{"_ANEIOSurfaceObject", "objectWithIOSurface:"};
inline const ClassMethod<Id(Id, Id, Id, Id, Id, Id, Id)> make_request{"_ANERequest", "requestWithInputs:inputIndices:outputs:outputIndices:weightsBuffer:perfStats:procedureIndex:"};
inline const Method<bool()>             begin_real_time{"_ANEClient", "beginRealTimeTask"};
inline const Method<bool()>             end_real_time{"_ANEClient", "endRealTimeTask"};
// clang-format on

}  // namespace aneprof::objc::sel
