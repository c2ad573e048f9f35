# Each check is labelled `quick` or `slow`. The second kind runs only under `.ci/run --full`.
function(firmware_check label name)
  add_test(NAME "firmware: ${name}" COMMAND ${CMAKE_COMMAND} -E env SOURCE=${PROJECT_SOURCE_DIR} VECTORS=${TENLAY_VECTORS}
    EMBED_MODEL=$<TARGET_FILE:embed_model> LAB=$<TARGET_FILE:layout_lab> CXX=${CMAKE_CXX_COMPILER}
    bash ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${ARGN})
  set_tests_properties("firmware: ${name}" PROPERTIES SKIP_RETURN_CODE 77 LABELS ${label})
endfunction()

firmware_check(quick "DS-CNN within its budgets on m55" ds_cnn m55 890000)
firmware_check(quick "DS-CNN within its budgets on m4" ds_cnn m4 3400000)
foreach(core IN ITEMS m55 m4 m0)
  firmware_check(quick "the public vectors on ${core}" public_vectors ${core})
endforeach()
foreach(core IN ITEMS m55 m33 m7 m4 m0)
  firmware_check(quick "seeded weights, and no unused operator, on ${core}" seeded ${core})
endforeach()
firmware_check(quick "huge biases stay in vector code on m55" odd_constants m55 110 280)
firmware_check(quick "huge biases stay in DSP code on m4" odd_constants m4 175 175)
firmware_check(quick "a wrong output fails" wrong_output_fails)
firmware_check(quick "the lab says whether it fits" fits)
firmware_check(quick "the guide's project" the_guide)
firmware_check(quick "two headers on this machine" on_this_machine)

firmware_check(quick "every operator on m55" every_operator m55)
firmware_check(slow "every operator on m4" every_operator m4)
firmware_check(slow "every operator on m0" every_operator m0)
firmware_check(quick "every operator on m4, for size" with_options m4 -Os)
firmware_check(slow "every operator on m55, for size" with_options m55 -Os)
firmware_check(quick "every operator on m55, unoptimized" with_options m55 -O0)
firmware_check(quick "every operator on m4, unoptimized" with_options m4 -O0)
firmware_check(slow "every operator under clang" with_clang)

firmware_check(quick "every band on m55" every_band m55)
firmware_check(slow "every band on m4" every_band m4)
firmware_check(slow "every band on m0" every_band m0)
firmware_check(quick "small models streamed within their budgets" streamed person_detect=20480 resnet8=20480 ssd_slim=57344)
firmware_check(slow "MobileNetV2 streamed within its budget" streamed mobilenet_v2=262144)

firmware_check(quick "the tiny models within their budgets on m55" published m55 keyword_spotting=890000
  visual_wake_words=2660000 resnet8=2550000 anomaly_detection=80000 streaming_wakeword=228000)
firmware_check(slow "the tiny models within their budgets on m4" published m4 keyword_spotting=3400000
  visual_wake_words=10400000 resnet8=13600000 anomaly_detection=425000 streaming_wakeword=980000)
foreach(core IN ITEMS m33 m7 m0)
  firmware_check(slow "the tiny models on ${core}" published ${core} keyword_spotting visual_wake_words resnet8
    anomaly_detection streaming_wakeword)
endforeach()
firmware_check(slow "the other models on m55" published m55 deeplab_u8 detection keras_digits keras_dilated_near
  keras_excite keras_gestures keras_unet_near micro_speech mobilenet_v1_reshaping mobilenet_v1_u8 mobilenet_v2
  mobilenet_v2_nchw person_detect ssd_slim yamnet)
